// Follows the address that s_getpc_b64 yields to the instructions that add an offset to it.
#pragma once

#include <functional>
#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

/// An instruction that reads either half of that address, or a copy of it.
struct ProgramCounterUse {
  Index source = kNoIndex;  ///< The s_getpc_b64.
  Index step = kNoIndex;
};

/// In instruction order.
std::vector<ProgramCounterUse> find_program_counter_uses(const Function& function);

/// An operand such as NAME@rel32@lo+4 depends on its distance from s_getpc_b64. The result is true
/// for each instruction before which an insertion would change such a distance. `is_symbolic` says
/// whether an instruction has an operand that the layout or the linker fills in.
std::vector<bool> find_counted_steps(const Function& function,
                                     const std::function<bool(Index)>& is_symbolic);

}  // namespace wavesmith::analysis
