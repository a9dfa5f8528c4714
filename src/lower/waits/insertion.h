// Where an instruction can be inserted, and what else must follow when one is.
#pragma once

#include "lower/edits.h"

namespace wavesmith::lower {

/// Throws SourceError if nothing can be put before the item, because it was written as data.
void require_room(const Routine& routine, Index item);

/// True for each item before which an insertion would falsify a distance that the source has
/// written as a number.
std::vector<bool> find_rigid_items(const Routine& routine, const analysis::Function& function);

/// For a function whose waits or registers the assembler chooses: notes the distances that the
/// source has counted from s_getpc_b64, so that they can follow the code.
void note_counted_distances(Routine& routine);

/// Shortens each s_clause that an inserted instruction has broken up.
void repair_clauses(Routine& routine);

/// Brings the distances up to date: those from s_getpc_b64 and, in such a function, the branches
/// that have a number for a label. It is the last pass.
void settle_distances(Routine& routine, Context& context);

}  // namespace wavesmith::lower
