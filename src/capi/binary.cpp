// The jobs that read binaries: disassembling and inspecting.
#include <utility>

#include "capi/build.h"
#include "disassemble/listing.h"
#include "inspect/measure.h"
#include "inspect/report.h"
#include "object/container/region.h"
#include "support/printable.h"

namespace wavesmith::capi {
namespace {

using container::Member;

/// One job on one binary.
class BinaryJob {
 public:
  BinaryJob(const Options& options, const char* name, ByteView binary, Result& result)
      : options_(options), name_(input_name(name)), binary_(binary), result_(result) {}

  void disassemble() {
    using disassemble::Program;
    if (options_.raw)
      return write_text(Program::from_code(binary_, options_.target()), "",
                        options_.walking.threads)();
    walk([&](const Member& member) {
      return write_text(Program::read(member.bytes), member.place(), member.threads);
    });
  }

  void inspect() {
    if (!container::is_binary(binary_)) {
      assembled_ =
          build_code_object(options_, InputFile::copy_of(name_, as_text(binary_)), result_);
      if (assembled_.empty()) return;
      binary_ = assembled_;
    }
    const inspect::SummaryOptions wanted{.arguments = true,
                                         .wanted = [&](auto name) { return wants_kernel(name); },
                                         .max_code_size = options_.checking.max_code_size};
    walk([&](const Member& member) -> Delivery {
      inspect::CodeObjectSummary summary = inspect::summarize(member.bytes, wanted);
      const bool is_alone = member.bytes.size() == binary_.size();
      if (is_alone) add_use(member.bytes, false, wanted, summary.kernels);
      std::string json = json_report(name_, member, summary, true);
      return [this, json = std::move(json), target = member.target,
              kernels = std::move(summary.kernels)] {
        result_.data += result_.data.empty() ? "{\"code_objects\":[\n" : ",\n";
        result_.data += json;
        for (const inspect::KernelSummary& kernel : kernels) result_.add(kernel, target);
      };
    });
    result_.data += "\n]}\n";
  }

 private:
  bool wants_kernel(std::string_view name) const {
    return options_.walking.selection.wants_kernel(name);
  }

  void walk(std::function<Delivery(const Member&)> work) {
    const auto report = [&](const std::string& message) {
      result_.add_failure({WAVESMITH_BAD_INPUT, message.c_str()}, name_);
    };
    container::walk(binary_, options_.walking, {.work = std::move(work), .report = report});
  }

  /// `place` is empty unless the program is a member of a fat binary.
  Delivery write_text(const disassemble::Program& program, const std::string& place,
                      unsigned threads) {
    const std::string title = place.empty() ? name_ : strformat("{} ({})", name_, place);
    disassemble::SourceOptions how = options_.source;
    how.threads = threads;
    if (!options_.walking.selection.kernels.empty()) {
      how.wanted = [&](std::string_view name) { return wants_kernel(name); };
    }
    disassemble::Source source;
    if (options_.listing) {
      disassemble::write_listing(
          program, title, how.wanted, [&](auto part) { source.text += part; }, threads);
    } else {
      source = make_source(program, how);
    }
    return [this, place, title, source = std::move(source)] {
      if (!place.empty() && !options_.listing) {
        result_.data += strformat("{}; {}\n", result_.data.empty() ? "" : "\n", printable(place));
      }
      result_.data += source.text;
      if (!source.fault.empty())
        warn(title, "the source does not rebuild it exactly: " + source.fault);
    };
  }

  void warn(const std::string& file, const std::string& message) {
    using assemble::Warnings;
    const Warnings mode = options_.assembly.warnings;
    if (mode == Warnings::Ignore) return;
    result_.add(Diagnostic{{.file = file, .message = message},
                           mode == Warnings::AreErrors ? Severity::Error : Severity::Warning});
  }

  const Options& options_;
  std::string name_;
  ByteView binary_;
  Bytes assembled_;
  Result& result_;
};

Result* run_on_binary(void (BinaryJob::*job)(), const wavesmith_options* options, const char* name,
                      const void* data, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    (BinaryJob(chosen, name, data_argument(data, size), result).*job)();
  });
}

}  // namespace
}  // namespace wavesmith::capi

using namespace wavesmith::capi;

wavesmith_result* wavesmith_disassemble(const wavesmith_options* options, const char* name,
                                        const void* binary, size_t size) {
  return run_on_binary(&BinaryJob::disassemble, options, name, binary, size);
}

wavesmith_result* wavesmith_inspect(const wavesmith_options* options, const char* name,
                                    const void* binary, size_t size) {
  return run_on_binary(&BinaryJob::inspect, options, name, binary, size);
}
