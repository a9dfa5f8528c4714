// Finds where each variable is live: some path has written it, and some path goes on to read it.
#pragma once

#include "lower/registers/paths.h"

namespace wavesmith::lower {

struct Liveness {
  /// A variable occupies its register wherever a write to another could destroy its value, and at
  /// each of its own writes.
  LiveIntervals live_intervals;

  /// Items that read a variable which no path has written, in order of the variable.
  std::vector<std::pair<Variable, Index>> unwritten_reads;
};

/// Solves either the scalar registers, on the wave's paths, or the vector ones, on a lane's.
/// Numbered registers count as written on entry.
Liveness find_liveness(const Uses& uses, std::span<const Segment> segments, const Paths& paths,
                       bool of_scalars);

}  // namespace wavesmith::lower
