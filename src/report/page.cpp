#include "report/page.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "inspect/summary.h"
#include "report/code_view.h"
#include "report/drawing.h"
#include "report/html.h"
#include "report/profile_view.h"
#include "support/demangle.h"
#include "support/error.h"

namespace wavesmith::report {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --rule: #8884; --faint: #7b8494; --error: #d9363e;
  --warning: #b97400; --vgprs: #2f7de1; --agprs: #a259d9; --sgprs: #1c9c6b }
body { font: 14px/1.45 system-ui, sans-serif; max-width: 1080px; margin: 20px auto; padding: 0 20px }
h1 { font-size: 20px; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 15px; margin: 14px 0 4px }
a { color: var(--vgprs); text-decoration: none }
i { color: var(--faint); font-style: normal; font-weight: normal }
table { border-collapse: collapse; width: 100%; margin-bottom: 12px }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
th:first-child, td:first-child { text-align: left; padding-left: 0; width: 40%; max-width: 0;
  overflow: hidden; text-overflow: ellipsis }
details { border: 1px solid var(--rule); border-radius: 6px; margin: 6px 0; padding: 5px 10px }
summary { cursor: pointer; font-weight: 600; overflow-wrap: anywhere }
.code { display: flex; align-items: flex-start; gap: 6px }
.code svg { flex: none }
pre { flex: 1; margin: 0; overflow-x: auto; font: 12.5px/var(--row) ui-monospace, monospace }
pre * { line-height: 1 }
:target { background: #fd06 }
.error { color: var(--error) }
.warning { color: var(--warning) }
.finding { display: inline-block; box-sizing: border-box; vertical-align: top;
  height: var(--row); line-height: var(--row); min-width: calc(100% - 6ch); margin-left: 6ch;
  padding-left: 1ch; border-left: 3px solid; background: color-mix(in srgb, currentColor 9%, transparent) }
.arrows path { fill: none; stroke: var(--faint); stroke-width: 1.3; stroke-linejoin: round }
.arrows .back { stroke: var(--warning) }
.arrows path:hover { stroke-width: 3 }
.plot { border-left: 1px solid var(--rule) }
.plot path { fill: currentColor; fill-opacity: .1; stroke: currentColor; stroke-width: 1.5;
  vector-effect: non-scaling-stroke }
.legend { margin: 0 0 4px; text-align: right; font-size: 12px }
.index { float: left }
.legend b { margin-left: 6px }
.vgprs { color: var(--vgprs) }
.agprs { color: var(--agprs) }
.sgprs { color: var(--sgprs) }
)";

/// With more code than this, functions start folded, and so cost a browser no layout.
constexpr uint64_t kUnfoldedBytes = 32 << 10;

struct Entry {
  const program::Routine* routine;
  std::string id;
  std::span<const check::Fault> faults;
};

std::string tally(std::span<const check::Fault> faults) {
  std::string html;
  for (const auto& [severity, word] :
       {std::pair{Severity::Error, "error"}, std::pair{Severity::Warning, "warning"}}) {
    const auto count = std::ranges::count(faults, severity, &check::Fault::severity);
    if (count == 0) continue;
    html +=
        strformat(R"( <span class="{0}">{1} {0}{2}</span>)", word, count, count == 1 ? "" : "s");
  }
  return html;
}

std::string kernel_row(const inspect::KernelSummary& kernel, const Entry* entry) {
  const std::string name = escape(demangle(kernel.name));
  std::string html = strformat(R"(<tr><td title="{}">)", name);
  html += entry == nullptr ? name : strformat(R"(<a href="#{}">{}</a>)", entry->id, name);
  for (const uint64_t figure : {kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.lds_bytes,
                                kernel.scratch_bytes, kernel.code_bytes}) {
    html += strformat("<td>{}", figure);
  }
  html += kernel.occupancy ? strformat("<td>{}", kernel.occupancy->waves) : "<td>";
  if (entry == nullptr) return html + "<td>\n";
  return html + "<td>" + (entry->faults.empty() ? "<i>none</i>" : tally(entry->faults)) + "\n";
}

std::string kernel_table(const inspect::CodeObjectSummary& summary,
                         std::span<const Entry> entries) {
  if (summary.kernels.empty()) return {};
  std::unordered_map<std::string_view, const Entry*> by_name;
  for (const Entry& entry : entries) by_name.emplace(entry.routine->name, &entry);
  std::string html =
      "<table><tr><th>Kernel<th>VGPRs<th>AGPRs<th>SGPRs<th>LDS<th>Scratch<th>Code"
      "<th>Waves/SIMD<th>Findings\n";
  for (const inspect::KernelSummary& kernel : summary.kernels) {
    html += kernel_row(kernel, by_name[kernel.name]);
  }
  return html + "</table>\n";
}

std::string head(std::string_view file_name, std::string_view further_style) {
  return strformat(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width\"><title>{0}</title>\n"
      "<style>:root {{ --row: {1}px }}{2}{3}</style></head>\n<body><h1>{0}</h1>\n",
      escape(file_name.substr(file_name.rfind('/') + 1)), kRowHeight, kStyle, further_style);
}

/// The part of a page that is about one code object.
class Section {
 public:
  using Wanted = std::function<bool(std::string_view name)>;

  /// Each function's anchor is `id` and its number.
  Section(const program::Program& program, Wanted wanted, std::vector<check::Fault> faults,
          std::string_view id)
      : program_(program), wanted_(std::move(wanted)), faults_(std::move(faults)) {
    const auto routine_of = [](const check::Fault& fault) { return fault.victim.routine; };
    std::ranges::stable_sort(faults_, {}, routine_of);
    for (analysis::Index index = 0; index < program.routines().size(); ++index) {
      const program::Routine& routine = program.routines()[index];
      if (!wanted_(routine.name)) continue;
      entries_.push_back({&routine, strformat("{}-{}", id, index),
                          std::ranges::equal_range(faults_, index, {}, routine_of)});
      code_bytes_ += routine.size;
    }
  }

  uint64_t code_bytes() const { return code_bytes_; }

  std::string kernels(std::string_view place) const {
    return strformat("<h2>{} <i>{}</i></h2>\n{}", escape(program_.target().id()), escape(place),
                     kernel_table(inspect::summarize(program_, {.wanted = wanted_}), entries_));
  }

  std::string functions(const analysis::ProgramCode& code, bool is_unfolded,
                        const Comments& comments, const Margin& margin = {}) const {
    const program::LineTable lines(program_);
    std::string html;
    for (const Entry& entry : entries_) {
      const std::string_view name = entry.routine->name;
      html += strformat(
          "<details{}><summary>{}{}</summary><div id=\"{}\"></div>\n{}</details>\n",
          is_unfolded ? " open" : "", name.empty() ? "<i>unnamed code</i>" : escape(demangle(name)),
          tally(entry.faults), entry.id,
          code_view(code, lines, *entry.routine, entry.faults, entry.id, margin, comments));
    }
    return html;
  }

 private:
  const program::Program& program_;
  Wanted wanted_;
  std::vector<check::Fault> faults_;
  std::vector<Entry> entries_;
  uint64_t code_bytes_ = 0;
};

}  // namespace

std::string page_start(std::string_view file_name) { return head(file_name, ""); }

std::string page_section(const container::Member& member, const container::Selection& selection,
                         const check::Options& options,
                         std::optional<std::vector<check::Fault>> known_faults,
                         const runner::Source* source) {
  const auto program = program::Program::read(member.bytes, program::Detail::Resources);
  const analysis::ProgramCode code(program, options.max_code_size);
  const Section section(
      program, [&](std::string_view name) { return selection.wants_kernel(name); },
      known_faults ? std::move(*known_faults) : check_program(program, options).faults,
      strformat("f{}-{}", member.bundle, member.entry));
  if (section.code_bytes() > options.max_code_size) {
    fail(
        "the page would show {} bytes of code, over the limit of {}; --kernel narrows it, and "
        "--max-code-size raises the limit",
        section.code_bytes(), options.max_code_size);
  }
  const runner::SourceLines lines =
      source != nullptr ? source_lines(program, *source) : runner::SourceLines();
  const auto names_at = [&](uint64_t address) {
    const auto line = lines.find(address);
    return line == lines.end() ? ""
                               : describe_places(*program.target().processor, line->second.names);
  };
  return section.kernels(member.place()) +
         section.functions(code, section.code_bytes() <= kUnfoldedBytes, names_at);
}

std::string profile_page(std::string_view file_name, const runner::Profile& profile,
                         std::vector<check::Fault> faults) {
  const auto program = program::Program::read(profile.code_object, program::Detail::Resources);
  std::unordered_set<std::string_view> names;
  for (const runner::Profile::Instruction& instruction : profile.instructions) {
    if (instruction.symbol) names.insert(*instruction.symbol);
  }
  std::erase_if(faults, [](const check::Fault& fault) { return !fault.victim.name; });
  std::ranges::stable_sort(faults, {},
                           [](const check::Fault& fault) { return fault.victim.offset; });
  const Section section(
      program, [&](std::string_view name) { return names.contains(name); }, std::move(faults), "f");
  const auto names_at = [&](uint64_t address) {
    const std::optional<size_t> index = profile.find(address);
    return index ? profile.instructions[*index].names : "";
  };
  return strformat(
      "{}{}{}{}{}", head(file_name, profile_style()), section.kernels(""), profile_summary(profile),
      section.functions(analysis::ProgramCode(program), true, names_at, heat_margin(profile)),
      kPageEnd);
}

}  // namespace wavesmith::report
