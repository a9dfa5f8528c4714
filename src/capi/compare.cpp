// The jobs that look into source and binaries alike: listing instructions, and comparing.
#include "capi/build.h"
#include "inspect/diff.h"
#include "object/container/region.h"
#include "report/instruction_list.h"

namespace wavesmith::capi {
namespace {

/// A binary as it is, or what source assembles to.
class Code {
 public:
  Code(const Options& options, const std::string& name, ByteView input, Result& result)
      : name_(name), bytes_(input) {
    if (container::is_binary(input)) return;
    assembled_ = build_code_object(
        options, source_.emplace(InputFile::copy_of(name, as_text(input))), result);
    bytes_ = assembled_;
  }

  const std::optional<InputFile>& source() const { return source_; }

  std::vector<container::Member> members(const container::WalkOptions& options,
                                         Result& result) const {
    std::vector<container::Member> found;
    const auto keep = [&](const container::Member& member) -> Delivery {
      return [&found, member] { found.push_back(member); };
    };
    const auto report = [&](const std::string& message) {
      result.add_failure({WAVESMITH_BAD_INPUT, message.c_str()}, name_);
    };
    if (result.status == WAVESMITH_OK)
      container::walk(bytes_, options, {.work = keep, .report = report});
    return found;
  }

 private:
  std::string name_;
  ByteView bytes_;
  std::optional<InputFile> source_;
  Bytes assembled_;
};

void list_all(const Options& options, const Code& code, Result& result) {
  std::optional<runner::Source> source;
  if (const std::optional<InputFile>& file = code.source())
    source.emplace(runner::Source{*file, options.assembly});
  std::string list;
  for (const container::Member& member : code.members(options.walking, result)) {
    report::list_instructions(member, options.walking.selection, source ? &*source : nullptr,
                              options.checking.max_code_size, list);
  }
  result.data = "[\n" + list + "\n]\n";
}

void compare(const Options& options, const Code& before, const Code& after, Result& result) {
  // A kernel that only one of them has is a difference, so the walk must not insist on it.
  container::WalkOptions walking = options.walking;
  walking.selection.kernels.clear();
  inspect::DiffOptions how{
      .brief = options.brief, .threads = walking.threads, .renamed = options.renamed};
  if (!options.walking.selection.kernels.empty()) {
    how.wanted = [&](std::string_view name) {
      return options.walking.selection.wants_kernel(name);
    };
  }
  const std::vector<container::Member> old_members = before.members(walking, result);
  const std::vector<container::Member> new_members = after.members(walking, result);
  if (result.status != WAVESMITH_OK) return;
  write_diff(old_members, new_members, how, [&](std::string_view text) { result.data += text; });
}

}  // namespace
}  // namespace wavesmith::capi

using namespace wavesmith::capi;

wavesmith_result* wavesmith_list_instructions(const wavesmith_options* options, const char* name,
                                              const void* input, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    list_all(chosen, Code(chosen, input_name(name), data_argument(input, size), result), result);
  });
}

wavesmith_result* wavesmith_diff(const wavesmith_options* options, const wavesmith_input* before,
                                 const char* name, const void* input, size_t size) {
  return run(options, name, [&](const Options& chosen, Result& result) {
    if (before == nullptr) throw BadArgument("there is nothing to compare with");
    const Code old_code(chosen, before->name != nullptr ? before->name : "<before>",
                        data_argument(before->data, before->size), result);
    if (result.status != WAVESMITH_OK) return;
    compare(chosen, old_code, Code(chosen, input_name(name), data_argument(input, size), result),
            result);
  });
}
