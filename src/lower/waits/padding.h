// The waits and nops that are the assembler's to insert, found by the analyses that `check` runs.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// With waits=auto, all that the function needs. Otherwise only those for a fault that generated
/// code has a part in, or that comes of two names sharing a register; `check` reports the rest.
void add_waits_and_nops(Routine& routine, Context& context);

}  // namespace wavesmith::lower
