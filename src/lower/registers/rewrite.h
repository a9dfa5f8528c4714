// Puts the allocated registers in the place of the names.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// Encodes the statements that have names. On gfx12.5 it inserts s_set_vgpr_msb where they need
/// it. A statement that breaks a rule of its encoding is reported.
void rewrite_names(Routine& routine, Context& context);

/// The names among an item's operands, each once, after allocation.
PlacedNames names_in(const Outline& outline, const Item& item);

/// The element that an item means by this register; kNoIndex if it gives that by number.
Index element_behind(const Outline& outline, const Item& item, Register number);

}  // namespace wavesmith::lower
