// Where instructions can be inserted, and the offsets and clauses to repair afterwards.
#pragma once

#include "lower/edits.h"

namespace wavesmith::lower {

/// Throws SourceError if nothing can be put before the item, because it was written as data.
void require_room(const Routine& routine, Index item);

/// True for each item before which an insertion would break an offset that the source wrote as a
/// number.
std::vector<bool> find_rigid_items(const Routine& routine, const analysis::Function& function);

/// For a function whose waits or registers the assembler chooses: records the source's offsets from
/// s_getpc_b64, so that `settle_distances` can update them.
void note_counted_distances(Routine& routine);

/// Shortens each s_clause that an inserted instruction has broken up.
void repair_clauses(Routine& routine);

/// The last pass. Updates the offsets from s_getpc_b64 and, where the assembler chooses waits or
/// registers, the numeric branch offsets.
void settle_distances(Routine& routine, Context& context);

}  // namespace wavesmith::lower
