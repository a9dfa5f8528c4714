// Checks that a function preserves the callee-saved registers and the stack pointer.
#pragma once

#include "analysis/conventions/callee_saved.h"
#include "check/rules/finding.h"

namespace wavesmith::check {

/// Returns the registers reported as errors, so that callers are not reported for them too.
analysis::RegisterSet check_callee_saved(const analysis::Function& function,
                                         const analysis::CalleeContract& contract,
                                         std::span<const analysis::Call> calls,
                                         const analysis::Exits& exits, Findings& findings);

std::vector<std::string_view> callee_saved_rules();

}  // namespace wavesmith::check
