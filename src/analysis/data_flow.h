// Forward and backward data-flow analysis: carries a state along every path of a function, and
// iterates over loops to a fixed point.
#pragma once

#include <algorithm>
#include <optional>
#include <queue>
#include <set>
#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

/// `join` merges in the state from another path, and returns true if that changed anything. To
/// ensure termination, a state may change only a bounded number of times.
template <typename State>
concept Joinable = std::copyable<State> && requires(State state, const State& other) {
  { state.join(other) } -> std::same_as<bool>;
};

/// The blocks to visit again, by rank. They are handed out in sweeps, each in reverse postorder.
class BlockWorklist {
 public:
  explicit BlockWorklist(size_t count) : is_stale_(count) {}

  void add(Index rank) {
    if (is_stale_[rank]) return;
    is_stale_[rank] = true;
    waiting_.emplace(rank >= next_rank_ ? sweep_ : sweep_ + 1, rank);
  }

  std::optional<Index> take() {
    if (waiting_.empty()) {
      next_rank_ = 0;
      return std::nullopt;
    }
    const auto [sweep, rank] = waiting_.top();
    waiting_.pop();
    is_stale_[rank] = false;
    sweep_ = sweep;
    next_rank_ = rank + 1;
    return rank;
  }

 private:
  using Turn = std::pair<size_t, Index>;  ///< A sweep and a rank.

  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> waiting_;
  std::vector<bool> is_stale_;
  size_t sweep_ = 0;
  Index next_rank_ = 0;
};

namespace detail {

/// The rank just past the loops that start at `first`, or `first` itself if none does. No back edge
/// may cross `first`.
inline Index end_of_loops(const Function& function, Index first) {
  Index end = first;
  for (Index rank = first; rank == first || rank < end; ++rank) {
    for (const Index from : function.predecessors(function.blocks[function.order[rank]])) {
      const Index latch = function.blocks[from].rank;
      if (latch >= rank) end = std::max(end, latch + 1);
    }
  }
  return end;
}

/// The transfer function returns false if the block needs no final visit once its state has
/// settled.
template <typename State, typename Transfer>
class ForwardFlow {
 public:
  ForwardFlow(const Function& function, Transfer& transfer)
      : function_(function),
        transfer_(transfer),
        states_(function.order.size()),
        needs_last_visit_(function.order.size(), true),
        stale_(function.order.size()) {}

  void run(const State& at_entry, const State& at_roots) {
    if (function_.blocks[0].rank != kNoIndex) offer(0, at_entry);
    for (const Index block : function_.order) {
      if (function_.blocks[block].is_root) offer(block, at_roots);
    }
    for (Index rank = 0; rank < states_.size();) {
      const Index loops_end = end_of_loops(function_, rank);
      settle(rank, loops_end);
      for (const Index end = std::max(loops_end, rank + 1); rank < end; ++rank) {
        std::optional<State>& state = states_[rank];
        if (state && needs_last_visit_[rank]) visit(rank, *state, true);
        state.reset();
      }
    }
  }

 private:
  void offer(Index block, const State& state) {
    const Index rank = function_.blocks[block].rank;
    std::optional<State>& known = states_[rank];
    if (known && !known->join(state)) return;
    if (!known) known = state;
    if (rank < settling_end_) stale_.add(rank);
  }

  void visit(Index rank, State& state, bool settled) {
    const Block& block = function_.blocks[function_.order[rank]];
    needs_last_visit_[rank] = transfer_(block, state, settled);
    for (const Index next : block.successors()) {
      if (next != kNoIndex && (!settled || function_.blocks[next].rank > rank)) offer(next, state);
    }
  }

  /// Iterates over the blocks of these ranks until no state changes.
  void settle(Index first, Index end) {
    if (first == end) return;
    settling_end_ = end;
    for (Index rank = first; rank < end; ++rank) {
      if (states_[rank]) stale_.add(rank);
    }
    while (const std::optional<Index> rank = stale_.take()) {
      working_ = states_[*rank];
      if (working_) visit(*rank, *working_, false);
    }
    settling_end_ = 0;
  }

  const Function& function_;
  Transfer& transfer_;
  std::vector<std::optional<State>> states_;  ///< At the start of each block, by rank.
  std::vector<bool> needs_last_visit_;
  BlockWorklist stale_;
  std::optional<State> working_;  ///< A member, so that visits reuse its memory.
  Index settling_end_ = 0;
};

}  // namespace detail

/// `transfer(block, state, settled)` takes the state from the start of a block to its end. It is
/// called exactly once for each block with `settled` true, which is when to report; a block in a
/// loop has other calls before that. `at_roots` is for blocks entered from somewhere unknown.
template <Joinable State, typename Transfer>
void run_forward(const Function& function, const State& at_entry, const State& at_roots,
                 Transfer transfer) {
  if (function.order.empty()) return;
  auto visit = [&](const Block& block, State& state, bool settled) {
    transfer(block, state, settled);
    return true;
  };
  detail::ForwardFlow<State, decltype(visit)>(function, visit).run(at_entry, at_roots);
}

/// Like run_forward, for a `transfer(block, state)` that appends to `findings` on every call.
/// Findings made before the state settles are discarded, and a block that made none skips the final
/// visit.
template <Joinable State, typename Found, typename Transfer>
void find_forward(const Function& function, std::vector<Found>& findings, Transfer transfer,
                  const State& at_entry = {}, const State& at_roots = {}) {
  if (function.order.empty()) return;
  auto visit = [&](const Block& block, State& state, bool settled) {
    const size_t before = findings.size();
    transfer(block, state);
    const bool found = findings.size() != before;
    if (!settled) findings.resize(before);
    return found;
  };
  detail::ForwardFlow<State, decltype(visit)>(function, visit).run(at_entry, at_roots);
}

/// `transfer(step, state)` takes the state from after an instruction to before it, and may be
/// called many times. Returns the state at the start of each block.
template <Joinable State, typename Transfer>
std::vector<State> run_backward(const Function& function, Transfer transfer) {
  std::vector<State> states(function.blocks.size());
  std::set<Index> stale_ranks;
  for (Index rank = 0; rank < function.order.size(); ++rank)
    stale_ranks.insert(stale_ranks.end(), rank);
  while (!stale_ranks.empty()) {
    const Index number = function.order[stale_ranks.extract(std::prev(stale_ranks.end())).value()];
    const Block& block = function.blocks[number];
    State state;
    for (const Index next : block.successors()) {
      if (next != kNoIndex) state.join(states[next]);
    }
    for (Index step = block.end; step-- > block.first;) transfer(step, state);
    if (!states[number].join(state)) continue;
    for (const Index from : function.predecessors(block))
      stale_ranks.insert(function.blocks[from].rank);
  }
  return states;
}

}  // namespace wavesmith::analysis
