// Warnings that rest on how a kernel starts: registers read before anything wrote them, a path
// with no end, and a trap without the input that its handler expects.
#pragma once

#include "analysis/finding.h"

namespace wavesmith::analysis {

/// What the hardware and the runtime give a kernel.
struct EntryState {
  unsigned sgprs = 0;  ///< How many, from s0 and from v0, hold a value.
  unsigned vgprs = 0;
  Register queue_pointer = reg::kNone;
  unsigned hsa_version = 0;  ///< Of the code object; 0 for another runtime.
};

void check_unwritten_reads(const Function& kernel, const EntryState& entry, Findings& findings);
void check_traps(const Function& kernel, const EntryState& entry, Findings& findings);
void check_end(const Function& kernel, Findings& findings);

std::vector<std::string_view> entry_rules();

}  // namespace wavesmith::analysis
