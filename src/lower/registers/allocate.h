// Gives each named register of a function a numbered one.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// The most VGPRs that a function may have, with the AGPRs where both share one file.
struct VgprLimit {
  unsigned count = 0;
  std::string reason;  ///< Such as "max_vgprs allows", which the count completes.
};

/// Nothing if the function's options set no limit.
std::optional<VgprLimit> vgpr_limit(const Routine& routine);

/// Sets the place of each tuple. Throws SourceError if they do not fit.
void allocate_registers(Routine& routine, Context& context);

}  // namespace wavesmith::lower
