// Which registers hold a value that some path will still read.
#pragma once

#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

struct LiveCounts {
  uint16_t sgprs = 0;  ///< Numbered ones only.
  uint16_t vgprs = 0;
  uint16_t agprs = 0;
};

/// The registers that are live at the start of each block. A write ends a value's life whichever
/// lanes are active, and what a callee or the caller will read is not counted.
std::vector<RegisterSet> live_into_blocks(const Function& function);

/// How many are live just before each step.
std::vector<LiveCounts> live_counts(const Function& function);

}  // namespace wavesmith::analysis
