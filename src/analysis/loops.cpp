// Walks backwards from the target of each back edge, inner loops first. A finished loop is
// collapsed into one node, so that a block is not visited again for each enclosing loop.
#include "analysis/loops.h"

#include <numeric>

namespace wavesmith::analysis {
namespace {

class LoopFinder {
 public:
  explicit LoopFinder(const Function& function)
      : function_(function), outer_(function.blocks.size()), entries_(function.blocks.size()) {
    nest_.innermost.assign(function.blocks.size(), kNoIndex);
    std::iota(outer_.begin(), outer_.end(), 0);
    for (const Index block : function.order) {
      const std::span<const Index> from = function.predecessors(function.blocks[block]);
      entries_[block].assign(from.begin(), from.end());
    }
  }

  LoopNest find() {
    for (size_t rank = function_.order.size(); rank-- > 0;) gather(function_.order[rank]);
    return std::move(nest_);
  }

 private:
  /// The header of the outermost known loop around the block, or else the block.
  Index node_of(Index block) {
    while (outer_[block] != block) block = outer_[block] = outer_[outer_[block]];
    return block;
  }

  // In reverse postorder, a block that leads into the loop from outside comes before the header.
  void gather(Index header) {
    const auto loop = static_cast<Index>(nest_.loops.size());
    std::vector<Index> waiting = std::move(entries_[header]);
    entries_[header].clear();
    while (!waiting.empty()) {
      const Index node = node_of(waiting.back());
      waiting.pop_back();
      if (function_.blocks[node].rank < function_.blocks[header].rank) {
        entries_[header].push_back(node);
        continue;
      }
      nest_.innermost[header] = loop;
      if (node == header) continue;
      Index& own = nest_.innermost[node];
      (own == kNoIndex ? own : nest_.loops[own].parent) = loop;
      outer_[node] = header;
      waiting.insert(waiting.end(), entries_[node].begin(), entries_[node].end());
      entries_[node] = std::vector<Index>();
    }
    if (nest_.innermost[header] == loop) nest_.loops.push_back({header});
  }

  const Function& function_;
  LoopNest nest_;
  std::vector<Index> outer_;                 ///< For each block, a header around it, or itself.
  std::vector<std::vector<Index>> entries_;  ///< For each node, the blocks that lead into it.
};

}  // namespace

LoopNest find_loops(const Function& function) { return LoopFinder(function).find(); }

}  // namespace wavesmith::analysis
