#include "report/code_view.h"

#include <algorithm>

#include "report/drawing.h"
#include "report/html.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::report {
namespace {

using analysis::Index;
using analysis::kNoIndex;

/// A finding is wrapped here and not by the browser, since the pictures must know its rows.
constexpr size_t kFindingColumns = 84;

std::vector<std::string_view> wrap(std::string_view text) {
  std::vector<std::string_view> lines;
  while (text.size() > kFindingColumns) {
    const size_t space =
        std::min(text.rfind(' ', kFindingColumns), text.find(' ', kFindingColumns));
    if (space == std::string_view::npos) break;
    lines.push_back(text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  lines.push_back(text);
  return lines;
}

/// "FILE:LINE" for each instruction that starts a new line, all of one width. Without debug
/// information there is nothing, not even blanks.
std::vector<std::string> source_column(const program::LineTable& lines,
                                       const program::Routine& routine,
                                       const analysis::Function& function) {
  constexpr size_t kWidestName = 32;
  std::vector<std::string> column;
  size_t width = 0;
  program::SourceLine last;
  for (Index index = 0; index < function.steps.size(); ++index) {
    const uint64_t offset = routine.offset + function.steps[index].offset;
    const program::SourceLine line =
        lines.find({routine.section, offset}).value_or(program::SourceLine{});
    if (line.file == last.file && line.line == last.line) continue;
    last = line;
    column.resize(function.steps.size());
    if (line.file == nullptr) {
      column[index] = "-";
      continue;
    }
    const std::string_view name = line.file->name.substr(line.file->name.rfind('/') + 1);
    column[index] = strformat("{}:{}", abbreviated(name, kWidestName), line.line);
    width = std::max(width, column[index].size());
  }
  for (std::string& cell : column) cell.resize(width, ' ');
  return column;
}

class CodeView {
 public:
  CodeView(const analysis::Function& function, uint64_t start, const std::string& id,
           std::vector<std::string> source_column, const Margin& margin, const Comments& comments,
           uint64_t address)
      : function_(function),
        start_(start),
        id_(id),
        source_column_(std::move(source_column)),
        margin_(margin),
        comments_(comments),
        address_(address),
        is_linked_(function.steps.size()) {}

  std::string render(std::span<const check::Fault> faults) {
    find_links(faults);
    const std::string index_html = finding_index(faults);
    const std::vector<analysis::LiveCounts> live = live_counts(function_);
    if (!margin_.heading.empty()) add_row(margin_.heading);
    uint32_t offset = 0;
    for (Index index = 0; index < function_.steps.size(); ++index) {
      const analysis::DecodedInstruction& step = function_.steps[index];
      now_live_ = live[index];
      add_gap(offset, step.offset);
      add_instruction(index);
      offset = step.end_offset();
      for (; !faults.empty() && faults.front().victim.offset < start_ + offset;
           faults = faults.subspan(1)) {
        add_finding(faults.front());
      }
    }
    now_live_ = {};
    add_gap(offset, function_.code.bytes.size());
    for (const check::Fault& fault : faults) add_finding(fault);
    return strformat(R"({}<div class="code">{}<pre>{}</pre>{}</div>)", legend(index_html),
                     draw_arrows(arrows(), rows_.size()), text_, draw_live_registers(rows_));
  }

 private:
  void find_links(std::span<const check::Fault> faults) {
    for (const analysis::DecodedInstruction& step : function_.steps) {
      if (step.target != kNoIndex) is_linked_[step.target] = true;
    }
    for (const check::Fault& fault : faults) {
      give_anchor(fault.victim);
      if (const check::Place* cause = cause_here(fault)) give_anchor(*cause);
    }
  }

  void give_anchor(const check::Place& place) {
    const Index step = function_.step_at(place.offset - start_);
    if (step != kNoIndex) is_linked_[step] = true;
  }

  /// Links to the first few, which in a long function are hard to find.
  std::string finding_index(std::span<const check::Fault> faults) const {
    constexpr size_t kMostLinks = 10;
    if (faults.empty()) return {};
    std::string html = R"(<span class="index">Findings at)";
    for (const check::Fault& fault : faults.first(std::min(faults.size(), kMostLinks))) {
      html += " " + link(fault.victim.offset);
    }
    return html + (faults.size() > kMostLinks ? " and more</span>" : "</span>");
  }

  static const check::Place* cause_here(const check::Fault& fault) {
    return fault.cause && fault.cause->routine == fault.victim.routine ? &*fault.cause : nullptr;
  }

  std::string link(uint64_t offset) const {
    return strformat(R"(<a href="#{0}-{1:x}">{1:04x}</a>)", id_, offset);
  }

  void add_row(std::string_view html) {
    text_ += html;
    text_ += '\n';
    rows_.push_back(now_live_);
  }

  void add_gap(uint64_t first, uint64_t end) {
    if (first >= end) return;
    add_row(strformat("<i>{:04x}  {} bytes that are not instructions</i>", start_ + first,
                      end - first));
  }

  /// A link takes the place of a branch's distance, or follows a jump through a register.
  std::string instruction_html(const analysis::DecodedInstruction& step) const {
    if (step.target == kNoIndex)
      return escape(instruction_text(function_.target, step.instruction));
    std::string text = instruction_text(function_.target, step.instruction, "to");
    if (!text.ends_with(" to")) text += " to";
    return escape(text) + " " + link(start_ + function_.steps[step.target].offset);
  }

  void add_instruction(Index index) {
    const analysis::DecodedInstruction& step = function_.steps[index];
    const uint64_t offset = start_ + step.offset;
    std::string row = margin_.cell ? margin_.cell(address_ + step.offset) : "";
    row += is_linked_[index] ? strformat(R"(<i id="{0}-{1:x}">{1:04x}</i>  )", id_, offset)
                             : strformat("<i>{:04x}</i>  ", offset);
    if (!source_column_.empty()) row += strformat("<i>{}</i>  ", escape(source_column_[index]));
    row += instruction_html(step);
    if (const std::string comment = comments_(address_ + step.offset); !comment.empty()) {
      row += strformat("  <i>; {}</i>", escape(comment));
    }
    row_of_step_.push_back(rows_.size());
    add_row(row);
  }

  void add_finding(const check::Fault& fault) {
    const std::string_view severity = fault.severity == Severity::Error ? "error" : "warning";
    const auto add = [&](const std::string& html) {
      add_row(strformat(R"(<span class="finding {}">{}</span>)", severity, html));
    };
    const std::string message = strformat("{}: {} [{}]", severity, fault.message, fault.rule);
    for (const std::string_view line : wrap(message)) add(escape(line));
    std::string advice;
    if (const check::Place* cause = cause_here(fault)) {
      advice = strformat("Set up at {}. ", link(cause->offset));
    }
    if (!fault.remedy.empty()) {
      std::string remedy = fault.remedy;
      std::ranges::replace(remedy, '\n', ';');
      advice += strformat("Insert before it: <b>{}</b>", escape(remedy));
    }
    if (!advice.empty()) add(advice);
  }

  std::vector<Arrow> arrows() const {
    std::vector<Arrow> found;
    for (Index index = 0; index < function_.steps.size(); ++index) {
      const Index target = function_.steps[index].target;
      if (target != kNoIndex) found.push_back({row_of_step_[index], row_of_step_[target]});
    }
    assign_lanes(found);
    return found;
  }

  std::string legend(std::string_view index_html) const {
    const analysis::LiveCounts most = peak(rows_);
    return strformat(
        R"(<p class="legend">{}Most live at once: <b class="vgprs">{} VGPRs</b>{})"
        R"( <b class="sgprs">{} SGPRs</b></p>)",
        index_html, most.vgprs,
        most.agprs == 0 ? "" : strformat(R"( <b class="agprs">{} AGPRs</b>)", most.agprs),
        most.sgprs);
  }

  const analysis::Function& function_;
  uint64_t start_;  ///< Of the first instruction, from the function's symbol.
  const std::string& id_;
  std::vector<std::string> source_column_;
  const Margin& margin_;
  const Comments& comments_;
  uint64_t address_;  ///< Of the first instruction.
  std::vector<bool> is_linked_;
  std::vector<unsigned> row_of_step_;
  std::vector<analysis::LiveCounts> rows_;
  analysis::LiveCounts now_live_;
  std::string text_;
};

}  // namespace

std::string code_view(const analysis::ProgramCode& code, const program::LineTable& lines,
                      const program::Routine& routine, std::span<const check::Fault> faults,
                      const std::string& id, const Margin& margin, const Comments& comments) {
  const analysis::Function function = code.decode(routine);
  return CodeView(function, routine.offset - routine.symbol_offset, id,
                  source_column(lines, routine, function), margin, comments,
                  code.program().address_of(routine))
      .render(faults);
}

}  // namespace wavesmith::report
