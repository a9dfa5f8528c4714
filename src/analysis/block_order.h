// Puts the blocks of a flow graph in reverse postorder, and lists their predecessors.
#pragma once

#include "analysis/function.h"

namespace wavesmith::analysis {

/// Appends to Function::order, in postorder, the unvisited blocks reachable from `root`.
void visit_blocks_from(Function& function, Index root);

/// Reverses the order, ranks the blocks and lists predecessors. Call it after visiting all roots.
void finish_block_order(Function& function);

}  // namespace wavesmith::analysis
