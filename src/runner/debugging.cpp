#include "runner/debugging.h"

#include "execute/observers/non_finite.h"
#include "execute/observers/trace.h"
#include "runner/prints.h"
#include "support/error.h"
#include "support/printable.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::runner {
namespace {

/// Such as "k.s:12 k+0x1c: s_endpgm". A mangled name is cut short, since every line has it.
std::string describe(const CodeMap& code, const Target& target, const execute::Site& site) {
  constexpr size_t kLongestName = 40;
  const auto [symbol, offset, line] = code.position_of(site.place);
  std::string text;
  if (line) {
    const std::string_view name = line->file.substr(line->file.rfind('/') + 1);
    text = strformat("{}:{} ", printable(abbreviated(name)), line->number);
  }
  if (!symbol.empty()) text += printable(abbreviated(symbol, kLongestName)) + '+';
  text += strformat("{:#x}: {}", offset, instruction_text(target, site.instruction));
  const std::string names = describe_places(*target.processor, code.names_at(site.place));
  return names.empty() ? text : text + "  ; " + names;
}

void check_focus(const execute::Focus& focus, const execute::Launch& launch, unsigned lanes) {
  for (const auto& [x, y, z] : focus.workgroups) {
    if (x >= launch.groups[0] || y >= launch.groups[1] || z >= launch.groups[2])
      fail("the launch has no workgroup {},{},{} to trace", x, y, z);
  }
  const auto& [x, y, z] = launch.group_size;
  const uint64_t items = uint64_t{x} * y * z;
  if (items != 0 && uint64_t{lanes} * std::countr_zero(focus.waves) >= items)
    fail("none of the waves to trace exists in a workgroup of this size");
  if ((focus.lanes & low_mask(lanes)) == 0)
    fail("none of the lanes to trace exists in a wave of {} lanes", lanes);
}

}  // namespace

Debugging::Debugging(const ChosenKernel& chosen, const std::optional<Source>& source,
                     const DebugOptions& options)
    : chosen_(chosen),
      source_(source),
      options_(options),
      transcript_(options.focus, options.write) {}

Debugging::~Debugging() = default;

const CodeMap& Debugging::code() {
  if (!code_) code_ = std::make_unique<CodeMap>(chosen_, source_);
  return *code_;
}

execute::ObserverFactory Debugging::make_tracer() {
  execute::TraceRequest request{.describe = [this](const execute::Site& site) {
    return describe(code(), chosen_.kernel->target, site);
  }};
  for (const std::string& place : options_.traced_code) {
    const std::vector<CodeRange> ranges = code().code_named(place);
    request.code.insert(request.code.end(), ranges.begin(), ranges.end());
  }
  return tracer(std::move(request), transcript_);
}

void Debugging::add_text_observers(execute::Launch& launch) {
  const bool has_comments = source_ && has_print_comments(source_->file);
  if (!has_comments && !options_.asks_for_text()) return;
  check_focus(options_.focus, launch, chosen_.kernel->target.wave_size());
  execute::Prints prints;
  const RegisterNames names(chosen_, code());
  if (has_comments) add_print_comments(source_->file, code(), names, prints);
  for (const std::string& request : options_.prints) add_print(request, code(), names, prints);

  const bool traces = options_.traces || !options_.traced_code.empty() ||
                      (options_.focus.is_narrowed() && prints.empty());
  if (traces || !prints.empty()) launch.jobs = 1;
  if (!prints.empty()) launch.observers.push_back(printer(std::move(prints), transcript_));
  if (traces) launch.observers.push_back(make_tracer());
}

execute::Launch Debugging::applied_to(execute::Launch launch) {
  if (options_.write) add_text_observers(launch);
  if (options_.finds_non_finite) launch.observers.push_back(execute::non_finite_finder());
  return launch;
}

}  // namespace wavesmith::runner
