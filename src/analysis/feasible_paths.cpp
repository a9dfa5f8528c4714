#include "analysis/feasible_paths.h"

#include <algorithm>

#include "analysis/block_order.h"
#include "analysis/data_flow.h"
#include "analysis/values/branch_facts.h"

namespace wavesmith::analysis {
namespace {

/// Limits that keep the work linear. Beyond them, a path continues in the block's copy that has no
/// facts.
constexpr size_t kMostCopies = 6;
constexpr size_t kGrowth = 3;
constexpr size_t kSpareSteps = 4096;

/// Backward transfer function for the registers that later branch conditions depend on.
void trace_conditions(const Function& function, const DecodedInstruction& step,
                      RegisterSet& tested) {
  if (const std::optional<BranchTest> test = BranchTest::of(function, step))
    return tested.insert(test->first, test->dwords);
  bool matters = false;
  for (const Access& access : function.accesses(step)) {
    if (!access.writes || !tested.meets(access.first, access.count)) continue;
    matters = true;
    tested.erase(access.first, access.count);
  }
  if (!matters || !step.shape().is(Trait::Salu)) return;
  for (const Access& access : function.accesses(step)) {
    if (access.reads) tested.insert(access.first, access.count);
  }
}

class PathSplitter {
 public:
  explicit PathSplitter(const Function& function)
      : function_(function),
        tested_(run_backward<RegisterSet>(function,
                                          [&](Index step, RegisterSet& tested) {
                                            trace_conditions(function, function.steps[step],
                                                             tested);
                                          })),
        copies_(function.blocks.size()),
        budget_(kGrowth * function.steps.size() + kSpareSteps) {}

  /// Builds the copies of the blocks. False if no edge was pruned.
  bool split() {
    for (Index block = 0; block < function_.blocks.size(); ++block) {
      const Block& original = function_.blocks[block];
      if (original.rank == kNoIndex || (block != 0 && !original.is_root)) continue;
      const Index copy = copy_of(block, {});
      blocks_[copy].is_root = original.is_root;
      blocks_[copy].is_entry = original.is_entry;
    }
    for (Index copy = 0; copy < blocks_.size(); ++copy) follow(copy);
    return has_pruned_;
  }

  std::vector<Block> take_blocks() { return std::move(blocks_); }

 private:
  struct Copy {
    Index original;
    BranchFacts facts;
  };

  Index copy_of(Index block, BranchFacts facts) {
    const Block& original = function_.blocks[block];
    std::vector<Index>& copies = copies_[block];
    const auto find = [&] {
      return std::ranges::find_if(copies, [&](Index copy) { return states_[copy].facts == facts; });
    };
    facts.keep_only(tested_[block]);
    const size_t size = original.end - original.first;
    if (find() == copies.end() && (copies.size() >= kMostCopies || size > budget_)) facts = {};
    if (const auto found = find(); found != copies.end()) return *found;
    budget_ -= std::min(size, budget_);
    copies.push_back(blocks_.size());
    blocks_.push_back({.first = original.first, .end = original.end});
    states_.push_back({block, std::move(facts)});
    return copies.back();
  }

  void follow(Index copy) {
    const Block& original = function_.blocks[states_[copy].original];
    BranchFacts facts = states_[copy].facts;
    for (Index step = original.first; step < original.end; ++step)
      facts.advance(function_, function_.steps[step]);
    const std::optional<BranchTest> test =
        BranchTest::of(function_, function_.steps[original.end - 1]);
    const auto edge = [&](Index to, bool is_taken) {
      if (to == kNoIndex) return kNoIndex;
      BranchFacts there = facts;
      if (!test || there.assume(*test, is_taken == test->is_taken_on_zero))
        return copy_of(to, std::move(there));
      has_pruned_ = true;
      return kNoIndex;
    };
    const Index next = edge(original.next, false);
    const Index taken = edge(original.taken, true);
    blocks_[copy].next = next;
    blocks_[copy].taken = taken;
  }

  const Function& function_;
  std::vector<RegisterSet> tested_;  ///< For each block, what later branches depend on.
  std::vector<std::vector<Index>> copies_;
  std::vector<Block> blocks_;
  std::vector<Copy> states_;
  size_t budget_;
  bool has_pruned_ = false;
};

}  // namespace

std::optional<Function> with_feasible_paths(const Function& function) {
  if (function.order.size() < 2 || function.blocks[0].rank == kNoIndex) return std::nullopt;
  PathSplitter splitter(function);
  if (!splitter.split()) return std::nullopt;
  Function feasible = function;
  feasible.blocks = splitter.take_blocks();
  feasible.order.clear();
  for (Index block = 0; block < feasible.blocks.size(); ++block) {
    if (feasible.blocks[block].rank == kNoIndex) visit_blocks_from(feasible, block);
  }
  finish_block_order(feasible);
  return feasible;
}

}  // namespace wavesmith::analysis
