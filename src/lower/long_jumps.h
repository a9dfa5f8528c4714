// --relax-branches: a branch that cannot reach its label jumps through a pair of dead SGPRs.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

struct FarBranch {
  Index item;
  bool is_within_routine;  ///< Its label is.
  bool still_reaches;      ///< It is only nearly too long, so it may stay if it cannot be relaxed.
};

/// `sgpr_limit` is what the code may use without more being allocated, besides the SGPRs that it
/// names; nothing if there is no limit. Reports the branches that it cannot relax. True if it has
/// relaxed any.
bool add_long_jumps(Routine& routine, std::span<const FarBranch> branches,
                    std::optional<unsigned> sgpr_limit, Context& context);

}  // namespace wavesmith::lower
