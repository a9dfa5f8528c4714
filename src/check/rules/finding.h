// What a rule reports about one function. Its basis alone determines its severity.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/function.h"
#include "codec/build.h"

namespace wavesmith::check {

enum class Basis : uint8_t {
  Certain,   ///< It breaks a documented rule on a path that can run: an error.
  Possible,  ///< It depends on something unknown, which the message names: a warning.
  LlvmOnly,  ///< LLVM guards against it, and AMD's guide does not ask for that: see Standard.
  Needless,  ///< It is harmless but slow: a warning, and only on request.
};

/// After a finding, a rule continues as if its remedy were in place. So each fault is reported
/// once, and `check --fix` inserts no more than is needed.
struct Finding {
  std::string_view rule;  ///< Such as "wait-before-read". Points at a constant.
  Basis basis = Basis::Certain;
  analysis::Index victim = analysis::kNoIndex;  ///< The instruction that goes wrong.
  analysis::Index cause = analysis::kNoIndex;   ///< The earlier instruction involved, if any.
  analysis::Register subject = analysis::reg::kNone;

  /// What is wrong, without the places and the remedy, which the report adds.
  std::string message;

  /// To insert just before the victim. Empty if no insertion would help.
  Instructions remedy;

  /// Timing may hide the fault, so the report gives the cycles between cause and victim.
  bool depends_on_time = false;
  std::optional<uint64_t> cycles;

  /// How much distance is missing, such as wait states. `--baseline` reports it if this grows.
  uint32_t shortfall = 0;
};

using Findings = std::vector<Finding>;

}  // namespace wavesmith::check
