// Keeps the destination of a load occupied until the load has certainly arrived, even where nothing
// will read it.
#pragma once

#include "lower/registers/ranges.h"

namespace wavesmith::lower {

/// A load has arrived after a source wait that covers it. It has also arrived once its result, or
/// that of a later load in its queue, is used, since a wait must precede that use.
LiveIntervals find_loads_in_flight(const Routine& routine, const analysis::Function& function,
                                   const Uses& uses);

}  // namespace wavesmith::lower
