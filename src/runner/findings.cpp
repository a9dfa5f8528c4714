#include "runner/findings.h"

#include <set>

#include "codec/decoder.h"
#include "program/line_table.h"
#include "syntax/instruction_printer.h"

namespace wavesmith::runner {
namespace {

check::Place place_of(const program::Program& program, const program::LineTable& lines,
                      uint64_t address) {
  const std::optional<program::Place> at = program.place_of(address);
  if (!at) return {.offset = address};
  check::Place place{.offset = at->offset};
  if (const program::Routine* routine = program.routine_holding(*at)) {
    place.routine = routine - program.routines().data();
    place.name = std::make_shared<std::string>(routine->name);
    place.offset -= routine->symbol_offset;
  }
  const Target target = program.target_at(*at);
  const ByteView bytes = program.section(at->section).data;
  if (Instruction instruction;
      at->offset < bytes.size() && decode(target, bytes.subspan(at->offset), instruction)) {
    place.instruction = instruction_text(target, instruction);
  }
  if (const auto line = lines.find(*at)) {
    place.debug_line = {std::make_shared<std::string>(line->file->path()), line->line,
                        line->column};
  }
  return place;
}

SourceLines lines_of(const program::Program& program, const Source& source,
                     std::span<const execute::Finding> findings) {
  std::set<uint64_t> places;
  for (const execute::Finding& finding : findings)
    places.insert({finding.place, finding.cause.value_or(finding.place)});
  return source_lines(program, source, [&](uint64_t address) { return places.contains(address); });
}

class Describer {
 public:
  Describer(const program::Program& program, SourceLines lines)
      : program_(program), debug_lines_(program), lines_(std::move(lines)) {}

  bool is_allowed_by_comment(const execute::Finding& finding) const {
    const auto allows = [&](uint64_t address) {
      const auto line = lines_.find(address);
      return line != lines_.end() && check::matches_any(line->second.allowed, finding.rule);
    };
    return allows(finding.place) || (finding.cause && allows(*finding.cause));
  }

  check::Fault describe(const execute::Finding& finding) const {
    check::Fault fault{.rule = finding.rule,
                       .severity = finding.severity,
                       .message = with_names(finding.message, names_in(finding)),
                       .subject = finding.subject,
                       .remedy = remedy_text(finding),
                       .victim = place(finding.place, finding.severity),
                       .occurrence = {{finding.workgroup, finding.wave, finding.lane,
                                       finding.address, finding.argument, finding.count}}};
    if (finding.cause) fault.cause = place(*finding.cause, finding.severity);
    return fault;
  }

 private:
  lower::PlacedNames names_in(const execute::Finding& finding) const {
    lower::PlacedNames names;
    for (const uint64_t address : {finding.place, finding.cause.value_or(finding.place)}) {
      const auto line = lines_.find(address);
      if (line == lines_.end()) continue;
      names.insert(names.end(), line->second.names.begin(), line->second.names.end());
    }
    return names;
  }

  std::string remedy_text(const execute::Finding& finding) const {
    const std::optional<program::Place> at = program_.place_of(finding.place);
    return at ? instructions_text(program_.target_at(*at), finding.remedy) : "";
  }

  check::Place place(uint64_t address, Severity severity) const {
    check::Place place = place_of(program_, debug_lines_, address);
    if (const auto line = lines_.find(address); line != lines_.end())
      place.source.emplace(line->second.where).severity = severity;
    return place;
  }

  const program::Program& program_;
  program::LineTable debug_lines_;
  SourceLines lines_;
};

}  // namespace

void allow(check::Options& options, const std::string& pattern) {
  options.allow(pattern, execute::rule::kAllowable);
}

std::vector<check::Fault> describe(const program::Program& program, const execute::Outcome& outcome,
                                   const std::optional<Source>& source,
                                   std::span<const std::string> allowed) {
  const std::vector<execute::Finding>& findings = outcome.findings;
  if (findings.empty()) return {};
  const Describer describer(program, source ? lines_of(program, *source, findings) : SourceLines());
  std::vector<check::Fault> faults;
  for (const execute::Finding& finding : findings) {
    const bool stopped_run = !outcome.is_complete && &finding == &findings.back();
    const bool is_allowed =
        check::matches_any(allowed, finding.rule) || describer.is_allowed_by_comment(finding);
    if (stopped_run || !is_allowed) faults.push_back(describer.describe(finding));
  }
  return faults;
}

}  // namespace wavesmith::runner
