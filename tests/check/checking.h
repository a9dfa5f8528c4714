// Checks a piece of source, and lists its findings in a form that is easy to compare.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "check/source.h"
#include "support/format.h"

namespace wavesmith::check {

inline assemble::Options options_for(std::string_view processor) {
  return {.target = Target::from_id(processor)};
}

/// Of the rules that match `pattern`, "LINE RULE" for each finding, with "warning" before the rule
/// of one that is no error, and its remedy after.
inline std::vector<std::string> findings(std::string_view processor, std::string_view source,
                                         std::string_view pattern) {
  const SourceOutcome outcome =
      check_source(InputFile::copy_of("k.s", source), options_for(processor));
  for (const Diagnostic& diagnostic : outcome.assembly.diagnostics) {
    ADD_FAILURE() << render(diagnostic);
  }
  std::vector<std::string> lines;
  for (const Fault& fault : outcome.faults) {
    if (!matches_rule(pattern, fault.rule)) continue;
    lines.push_back(strformat("{} {}{}{}{}", fault.victim.source ? fault.victim.source->line : 0,
                              fault.severity == Severity::Warning ? "warning " : "", fault.rule,
                              fault.remedy.empty() ? "" : ": ", fault.remedy));
  }
  return lines;
}

}  // namespace wavesmith::check
