// Register allocation: assigns a numbered register to each named one.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// The most VGPRs that a function may have, with the AGPRs where both share one file.
struct VgprLimit {
  unsigned count = 0;
  std::string reason;  ///< Such as "max_vgprs allows"; the count follows it in messages.
};

/// Nothing if the function's options set no limit.
std::optional<VgprLimit> vgpr_limit(const Routine& routine);

/// Assigns each tuple its registers. Throws SourceError if they do not fit.
void allocate_registers(Routine& routine, Context& context);

}  // namespace wavesmith::lower
