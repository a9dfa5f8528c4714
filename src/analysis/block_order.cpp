#include "analysis/block_order.h"

#include <algorithm>
#include <utility>

namespace wavesmith::analysis {
namespace {

void list_predecessors(Function& function) {
  std::vector<Block>& blocks = function.blocks;
  const auto for_each_edge = [&](auto visit) {
    for (const Index from : function.order) {
      for (const Index to : blocks[from].successors()) {
        if (to != kNoIndex) visit(from, blocks[to]);
      }
    }
  };
  for_each_edge([](Index, Block& to) { ++to.predecessor_count; });
  uint32_t total = 0;
  for (Block& block : blocks) {
    block.first_predecessor = total;
    total += std::exchange(block.predecessor_count, 0);
  }
  function.all_predecessors.resize(total);
  for_each_edge([&](Index from, Block& to) {
    function.all_predecessors[to.first_predecessor + to.predecessor_count++] = from;
  });
}

}  // namespace

void visit_blocks_from(Function& function, Index root) {
  std::vector<Block>& blocks = function.blocks;
  std::vector<Index> path{root};
  blocks[root].rank = 0;
  while (!path.empty()) {
    const Block& block = blocks[path.back()];
    const auto is_new = [&](Index i) { return i != kNoIndex && blocks[i].rank == kNoIndex; };
    // Visit the later block first, which keeps the result close to address order.
    const auto [early, late] = std::minmax(block.next, block.taken);
    if (is_new(late) || is_new(early)) {
      path.push_back(is_new(late) ? late : early);
      blocks[path.back()].rank = 0;
    } else {
      function.order.push_back(path.back());
      path.pop_back();
    }
  }
}

void finish_block_order(Function& function) {
  std::ranges::reverse(function.order);
  for (Index rank = 0; rank < function.order.size(); ++rank)
    function.blocks[function.order[rank]].rank = rank;
  list_predecessors(function);
}

}  // namespace wavesmith::analysis
