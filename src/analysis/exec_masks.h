// Whether a function can switch on a lane that was inactive when it was entered.
#pragma once

#include "analysis/function.h"

namespace wavesmith::analysis {

/// False only if every value written to exec is provably a subset of the entry mask. A mask from an
/// argument, memory or a VGPR is not. Calls are assumed to preserve exec and the SGPRs of
/// `kept_by_calls`.
bool may_enable_lanes(const Function& function, const RegisterSet& kept_by_calls);

}  // namespace wavesmith::analysis
