// Replaces register names with the allocated registers.
#pragma once

#include "lower/routine.h"

namespace wavesmith::lower {

/// Encodes the statements that have names. On gfx12.5 it inserts s_set_vgpr_msb where they need
/// it. A statement that breaks a rule of its encoding is reported.
void rewrite_names(Routine& routine, Context& context);

/// The names among an item's operands, each once, after allocation.
PlacedNames names_in(const FunctionDeclaration& declaration, const Item& item);

/// The named elements that an item's operands have in this register, with the result's first.
std::vector<Index> elements_behind(const FunctionDeclaration& declaration, const Item& item,
                                   Register number);

}  // namespace wavesmith::lower
