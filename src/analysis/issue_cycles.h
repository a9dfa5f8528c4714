// A lower bound on the cycles between two instructions.
#pragma once

#include "analysis/function.h"

namespace wavesmith::analysis {

/// Counts only the wave's own issue cycles, without waits or other waves.
class IssueCycles {
 public:
  explicit IssueCycles(const Function& function);

  /// The cycles of the instructions between the two, on the shortest path. Nothing if there is no
  /// path, or the search gives up.
  std::optional<uint64_t> between(Index from, Index to) const;

 private:
  const Function& function_;
  std::vector<uint64_t> before_;  ///< For each instruction, the total cycles of those before it.
};

}  // namespace wavesmith::analysis
