// --relax-branches: a branch that cannot reach its label jumps through a pair of dead SGPRs.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

struct FarBranch {
  Index item;
  bool is_within_routine;  ///< Its target label is in this routine.
  bool still_reaches;      ///< It is only close to the limit, so failing to relax it is no error.
};

/// `sgpr_limit` is the number of allocated SGPRs, if limited; any that the code names count as
/// allocated too. Reports the branches that it cannot relax. True if it relaxed any.
bool add_long_jumps(Routine& routine, std::span<const FarBranch> branches,
                    std::optional<unsigned> sgpr_limit, Context& context);

}  // namespace wavesmith::lower
