// Finds waits that ask for more than any path needs.
#pragma once

#include "analysis/function.h"
#include "codec/counters.h"

namespace wavesmith::analysis {

struct SurplusWait {
  Index step;
  Wait enough;  ///< The weaker wait that would do. Empty if none is needed.
};

/// All of them can be weakened together. A wait that may order memory, and not only registers, is
/// left alone.
std::vector<SurplusWait> find_surplus_waits(const Function& function);

}  // namespace wavesmith::analysis
