// Which registers hold a value that some path will still read.
#pragma once

#include <functional>
#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

struct LiveCounts {
  uint16_t sgprs = 0;  ///< Without special registers such as vcc.
  uint16_t vgprs = 0;
  uint16_t agprs = 0;
};

/// Adds to `live` the reads of an instruction that no operand shows, such as a callee's.
using HiddenReads = std::function<void(Index step, RegisterSet& live)>;

/// The registers that are live at the start of each block. A write kills a value whichever lanes
/// are active. Reads by a callee or the caller count only through `hidden`.
std::vector<RegisterSet> live_into_blocks(const Function& function, const HiddenReads& hidden = {});

/// The number of live registers just before each instruction.
std::vector<LiveCounts> live_counts(const Function& function);

}  // namespace wavesmith::analysis
