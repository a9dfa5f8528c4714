// Finds registers that are used, on some path, before the wait that they need.
#pragma once

#include "analysis/wait_tracker.h"

namespace wavesmith::analysis {

struct UnwaitedUse {
  Index step = kNoIndex;
  MissingWait missing;
  bool is_return = false;  ///< Not a use, but a return with the load still in flight.
};

/// After each finding, the search continues as if its wait were there.
std::vector<UnwaitedUse> find_unwaited_uses(const Function& function);

}  // namespace wavesmith::analysis
