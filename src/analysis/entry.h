// Finds the registers that a kernel reads before they are written, by the launch or by the code.
#pragma once

#include <optional>
#include <vector>

#include "analysis/function.h"
#include "program/entry_state.h"

namespace wavesmith::analysis {

/// An entry point of a kernel, and the registers that are initialised there.
struct WaveStart {
  Index block = 0;
  RegisterSet written;
  std::optional<unsigned> accum_offset;  ///< VGPRs from this one up are aliases of the AGPRs.
};

/// The kernel's inputs, and the special registers that the hardware initialises for every wave.
RegisterSet written_at_entry(const Processor& processor, const program::EntryState& entry);

struct UnwrittenRead {
  Index step = 0;
  Register first = 0;
  unsigned count = 1;
  bool is_first_trip = false;  ///< Unwritten only on a loop's first iteration, not on all paths.
};

/// For each unwritten register, the first read that depends on its value.
std::vector<UnwrittenRead> find_unwritten_reads(const Function& kernel, const WaveStart& start);

}  // namespace wavesmith::analysis
