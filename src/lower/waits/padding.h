// Inserts the waits and nops that the assembler is responsible for, using the analyses of `check`.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// With waits=auto, inserts all that the function needs. Otherwise only those for a fault that
/// involves generated code, or two names that share a register; `check` reports the rest.
void add_waits_and_nops(Routine& routine, Context& context);

}  // namespace wavesmith::lower
