// waits=auto: the weakest wait before each use of a register that is still in flight, and the waits
// that order memory.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

void add_automatic_waits(Routine& routine, Context& context);

}  // namespace wavesmith::lower
