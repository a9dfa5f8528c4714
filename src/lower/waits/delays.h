// Inserts s_delay_alu, from gfx11 on. It affects only speed: an instruction whose source is not
// ready stalls the ALU for all waves, whereas after s_delay_alu only its own wave waits.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// Does nothing if the routine has any s_delay_alu already.
void add_alu_delays(Routine& routine);

}  // namespace wavesmith::lower
