// What each wait of a function waits for.
#pragma once

#include <vector>

#include "analysis/function.h"

namespace wavesmith::lsp {

/// An instruction that may be in flight at a wait, on a counter that the wait names.
struct InFlightAtWait {
  analysis::Index wait;
  analysis::Index instruction;
  Counter counter;
  bool is_awaited;  ///< Otherwise it may still be in flight afterwards.
};

/// On any path. Those of one wait are together, in the order of issue.
std::vector<InFlightAtWait> in_flight_at_waits(const analysis::Function& function);

}  // namespace wavesmith::lsp
