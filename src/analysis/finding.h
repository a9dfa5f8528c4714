// A fault that an analysis found in a function.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/function.h"
#include "support/diagnostic.h"

namespace wavesmith::analysis {

/// After a finding, a pass goes on as if its remedy were in place. One fault then draws one
/// finding, and `check --fix` inserts no more than is needed.
struct Finding {
  std::string_view rule;  ///< Such as "wait-before-read". Points at a constant.
  Severity severity = Severity::Error;
  Index victim = kNoIndex;  ///< The step that goes wrong.
  Index cause = kNoIndex;   ///< The step that set it up, if there is one.
  Register subject = reg::kNone;

  /// What is wrong, without the places and the remedy, which the report adds.
  std::string message;

  /// The instructions to insert just before the victim, one on a line, such as "s_nop 3". Empty if
  /// no insertion would help.
  std::string remedy;
};

using Findings = std::vector<Finding>;

}  // namespace wavesmith::analysis
