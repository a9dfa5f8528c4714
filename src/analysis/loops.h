// The loops of a function, and how they nest.
#pragma once

#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

struct LoopNest {
  struct Loop {
    Index header = 0;  ///< A block. If the loop has several entries, the first in Function::order.
    Index parent = kNoIndex;
  };

  std::vector<Loop> loops;       ///< Each comes before its parent.
  std::vector<Index> innermost;  ///< The loop of each block, or kNoIndex.
};

/// All back edges to one block form one loop.
LoopNest find_loops(const Function& function);

}  // namespace wavesmith::analysis
