#include "lsp/findings.h"

#include <algorithm>
#include <tuple>

#include "check/output.h"
#include "check/source.h"
#include "cpp/preprocess.h"
#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

constexpr std::string_view kAssemblyRule = "assembly";

/// More would only slow the editor down.
constexpr size_t kMostFindings = 2000;

enum class Extent : uint8_t { Word, Statement };

/// The end of the word or string at `start`, with any brackets after it, as in v[4:7].
size_t operand_end(std::string_view statement, size_t start) {
  if (statement[start] == '"')
    return std::min(statement.find('"', start + 1), statement.size() - 1) + 1;
  size_t end = start + 1;
  const auto is_in_word = [](char c) { return continues_identifier(c) || (c & 0x80) != 0; };
  while (end < statement.size() && is_in_word(statement[end])) ++end;
  if (end == statement.size() || statement[end] != '[') return end;
  return std::min(statement.find(']', end), statement.size() - 1) + 1;
}

Range range_of(const Text& text, const Remark& remark, bool is_in_expansion, Extent extent) {
  const uint32_t line = std::max(remark.line, 1U) - 1;
  Range range = text.statement(line);
  if (remark.column == 0) return range;
  const uint32_t first = text.first_column(line);
  const std::string_view written = text.line(line).substr(0, range.end.column);
  const uint32_t column = first + remark.column - 1;
  // In an expansion, the column holds only if nothing before it was substituted.
  const bool has_moved =
      is_in_expansion && !written.substr(first).starts_with(remark.excerpt.substr(0, remark.caret));
  if (has_moved || column >= written.size()) return range;
  range.start.column = column;
  if (extent == Extent::Word) range.end.column = operand_end(written, column);
  return range;
}

class Collector {
 public:
  explicit Collector(const Build& build) : build_(build) {}

  std::vector<Finding> take() && { return std::move(findings_); }

  void add_refused_flags() {
    const Job& job = build_.job();
    for (const auto& [flag, reason] : job.flags.refused) {
      add({.place = {job.source, job.source->statement(job.flags.comment_line)},
           .severity = Severity::Warning,
           .rule = kAssemblyRule,
           .message = strformat("the flag '{}' is ignored: {}", flag, reason)});
    }
  }

  void add(const Diagnostic& diagnostic) {
    if (build_.is_set_aside(diagnostic)) return;
    Finding finding{
        .severity = diagnostic.severity, .rule = kAssemblyRule, .message = diagnostic.message};
    if (finding.message.starts_with("no processor is chosen")) {
      finding.message += "; a comment such as '; flags: -mcpu=gfx942' passes that flag";
    }
    place(finding, diagnostic, Extent::Word);
    add(std::move(finding));
  }

  void add(const check::Fault& fault) {
    const std::optional<Diagnostic>& victim = fault.victim.source;
    if (victim && build_.is_set_aside(*victim)) return;
    if (fault.victim.declaration && !build_.lacks_only_instructions()) return;
    Finding finding{.severity = fault.severity,
                    .rule = fault.rule,
                    .message = full_message(fault),
                    .is_needless = fault.basis == check::Basis::Needless};
    if (fault.cause && fault.cause->source) {
      const Diagnostic& cause = *fault.cause->source;
      if (const std::optional<Place> at = place_in_trail(cause, 0, Extent::Statement)) {
        finding.related.push_back({*at, std::string(check::kCauseNote)});
      }
    }
    finding.can_be_allowed = place(finding, victim.value_or(Diagnostic()), Extent::Statement);
    // The checker vouches only for insertions into the main file.
    const bool is_included = finding.place.text != build_.job().source;
    if (fault.remedy_site || is_included) finding.remedy = fault.remedy;
    add(std::move(finding));
  }

 private:
  /// Step 0 is the message itself, and each further one is a macro call or an include.
  std::optional<Place> place_in_trail(const Diagnostic& diagnostic, size_t step,
                                      Extent extent) const {
    const Remark& remark = step == 0 ? diagnostic : diagnostic.notes[step - 1];
    const SharedText text = build_.text_of(remark);
    if (!text) return std::nullopt;
    const bool is_in_expansion = step < diagnostic.notes.size() &&
                                 diagnostic.notes[step].message.starts_with("in the expansion");
    return Place{text, range_of(*text, remark, is_in_expansion, extent)};
  }

  /// False if its place is in no text, so that it goes to the top of the source.
  bool place(Finding& finding, const Diagnostic& diagnostic, Extent extent) const {
    for (size_t step = 1; step <= diagnostic.notes.size(); ++step) {
      if (const std::optional<Place> at = place_in_trail(diagnostic, step, Extent::Statement)) {
        finding.related.push_back({*at, diagnostic.notes[step - 1].message});
      }
    }
    const std::optional<Place> own = place_in_trail(diagnostic, 0, extent);
    const SharedText& source = build_.job().source;
    finding.place = own.value_or(Place{source, source->statement(0)});
    if (!own && diagnostic.line != 0) {
      finding.message = strformat("{}:{}: {}", diagnostic.file, diagnostic.line, finding.message);
    }
    return own.has_value();
  }

  /// A fault in an included file also shows at the line of the source that leads to it.
  void add(Finding finding) {
    const SharedText& source = build_.job().source;
    const bool is_echoed = finding.place.text != source && !finding.related.empty() &&
                           finding.related.back().place.text == source;
    if (is_echoed) {
      const std::string& path = finding.place.text->path();
      add_once(
          {.place = finding.related.back().place,
           .severity = finding.severity,
           .rule = finding.rule,
           .message = strformat("in {}: {}", path.substr(path.rfind('/') + 1), finding.message),
           .related = {{finding.place, "the fault is here"}}});
    }
    add_once(std::move(finding));
  }

  /// The expansions of a macro often repeat a finding. Only their calls are added to the first.
  void add_once(Finding finding) {
    constexpr size_t kMostRelated = 20;
    if (findings_.size() > kMostFindings) return;
    const auto [known, is_new] = numbers_.try_emplace(
        {finding.place.text.get(), finding.place.range, finding.message}, findings_.size());
    if (is_new) {
      if (findings_.size() == kMostFindings) finding.message += " (later findings are left out)";
      return findings_.push_back(std::move(finding));
    }
    std::vector<RelatedPlace>& related = findings_[known->second].related;
    for (RelatedPlace& more : finding.related) {
      const bool is_listed = std::ranges::any_of(related, [&](const RelatedPlace& listed) {
        return listed.place.text == more.place.text && listed.place.range == more.place.range;
      });
      if (!is_listed && related.size() < kMostRelated) related.push_back(std::move(more));
    }
  }

  const Build& build_;
  std::vector<Finding> findings_;
  std::map<std::tuple<const Text*, Range, std::string>, size_t> numbers_;
};

std::string_view newline_of(const Text& text) {
  const std::string_view ending = text.contents().substr(text.line(0).size(), 2);
  return ending == "\r\n" ? ending : ending.starts_with('\r') ? "\r" : "\n";
}

/// A label stays ahead of the remedy, so that a branch to it is covered too.
Fix insertion(const Finding& finding) {
  const Text& text = *finding.place.text;
  const Position start = finding.place.range.start;
  const uint32_t line = start.line;
  const uint32_t first = text.first_column(line);
  const std::string_view indent =
      check::indent_after(text.line(line).substr(first, start.column - first));
  Fix fix{"Insert '", {{finding.place.text, {start, start}}}, true};
  for (const char c : finding.remedy) {
    fix.title += c == '\n' ? "' and '" : std::string(1, c);
    fix.edit.replacement +=
        c == '\n' ? strformat("{}{}", newline_of(text), indent) : std::string(1, c);
  }
  fix.title += '\'';
  fix.edit.replacement.append(newline_of(text)).append(indent);
  return fix;
}

Fix allowance(const Finding& finding) {
  const uint32_t number = finding.place.range.start.line;
  const std::string_view line = finding.place.text->line(number);
  const Position end{number, static_cast<uint32_t>(line.size())};
  const bool has_marker = line.find(cpp::kAllowMarker) != line.npos;
  return {strformat("Allow {} on this line", finding.rule),
          {{finding.place.text, {end, end}},
           has_marker ? strformat(", {}", finding.rule)
                      : strformat("  ; {}{}", cpp::kAllowMarker, finding.rule)}};
}

/// For a message that quotes a word of its line, and ends in "did you mean 'NAME'?".
std::optional<Fix> respelling(const Finding& finding) {
  constexpr std::string_view kHint = "did you mean '";
  const std::string_view message = finding.message;
  const size_t hint = message.find(kHint);
  if (hint == message.npos) return std::nullopt;
  const auto quoted_at = [&](size_t start) {
    return message.substr(start, message.find('\'', start) - start);
  };
  const std::string_view right = quoted_at(hint + kHint.size());
  const std::string_view wrong = quoted_at(message.find('\'') + 1);
  const Position start = finding.place.range.start;
  const size_t column = finding.place.text->line(start.line).find(wrong, start.column);
  if (wrong == right || wrong.empty() || column == message.npos) return std::nullopt;
  const Range range{{start.line, static_cast<uint32_t>(column)},
                    {start.line, static_cast<uint32_t>(column + wrong.size())}};
  return Fix{
      strformat("Change to '{}'", right), {{finding.place.text, range}, std::string(right)}, true};
}

}  // namespace

Findings find_faults(Job job, const std::stop_token& stop) {
  Build build(std::move(job));
  Collector collector(build);
  collector.add_refused_flags();
  Findings findings;
  for (bool is_first = true; !stop.stop_requested(); is_first = false) {
    check::SourceOutcome outcome =
        check_source(build.source(), build.options(), build.job().flags.checking, stop);
    if (build.lacks_only_instructions()) {
      for (const Diagnostic& message : outcome.assembly.diagnostics) collector.add(message);
    }
    apply_warning_mode(build.options().warnings, outcome.faults);
    for (const Severity severity : {Severity::Error, Severity::Warning}) {
      for (const check::Fault& fault : outcome.faults) {
        if (fault.severity == severity) collector.add(fault);
      }
    }
    findings.has_assembled = is_first && outcome.assembly.succeeded;
    if (outcome.assembly.succeeded || !build.set_aside(outcome.assembly.diagnostics)) break;
  }
  findings.list = std::move(collector).take();
  findings.texts = build.texts();
  findings.sought = build.sought();
  return findings;
}

std::vector<Fix> fixes_for(const Finding& finding) {
  std::vector<Fix> fixes;
  if (!finding.remedy.empty()) fixes.push_back(insertion(finding));
  if (std::optional<Fix> fix = respelling(finding)) fixes.push_back(std::move(*fix));
  if (finding.can_be_allowed) fixes.push_back(allowance(finding));
  return fixes;
}

std::optional<Fix> fix_all(Job job) {
  Build build(std::move(job));
  const SharedText& source = build.job().source;
  check::Repair repair = fix_source(build.source(), build.options(), build.job().flags.checking);
  if (repair.inserted == 0 || !repair.outcome.assembly.succeeded) return std::nullopt;
  const Range whole{{}, source->position_of(source->contents().size())};
  return Fix{"Insert all missing waits and nops", {{source, whole}, std::move(repair.text)}};
}

}  // namespace wavesmith::lsp
