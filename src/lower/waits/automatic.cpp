// The source's own waits are kept and taken into account. A wait is added only where an access is
// still in flight that must have finished.
#include "lower/waits/automatic.h"

#include <algorithm>
#include <set>

#include "analysis/data_flow.h"
#include "analysis/loops.h"
#include "analysis/memory_order.h"
#include "analysis/memory_roles.h"
#include "analysis/wait_tracker.h"
#include "generated/opcodes.h"
#include "lower/waits/insertion.h"

namespace wavesmith::lower {
namespace {

using analysis::Block;
using analysis::DecodedInstruction;
using analysis::Function;
using analysis::MemoryRole;
using analysis::RegisterClaim;
using analysis::Scoreboard;

/// A pseudo-register. A claim on it stands for the last access to LDS.
constexpr Register kLds = reg::kScc + 1;

/// Likewise for the last access to global memory.
constexpr Register kMemory = kLds + 1;

/// A wait goes before an item, or after it and before the label of the next.
struct Place {
  Index item;
  bool is_after = false;

  auto operator<=>(const Place&) const = default;
};

struct PlacedWait {
  Place place;
  Wait wait;
};

using Waits = std::map<Place, Wait>;

std::optional<Wait> stated_wait(const Counters& counters, const DecodedInstruction& step) {
  return step.shape().is(Trait::Salu, Trait::Interpolation) ? counters.wait_of(step.instruction)
                                                            : std::nullopt;
}

bool is_barrier(MemoryRole role) {
  return role == MemoryRole::Barrier || role == MemoryRole::BarrierSignal ||
         role == MemoryRole::OtherSignal;
}

/// The barriers whose next memory instruction invalidates a cache. That only makes sense if the
/// waves share data through global memory, so their accesses to it must finish first.
std::set<Index> find_memory_barriers(const Function& function) {
  std::set<Index> found;
  Index barrier = kNoIndex;
  for (Index index = 0; index < function.steps.size(); ++index) {
    const DecodedInstruction& step = function.steps[index];
    if (step.shape().is(Trait::Valu)) continue;
    const MemoryRole role = role_of(function, step);
    const bool invalidates =
        role == MemoryRole::Invalidate || step.opcode() == Opcode::BufferGl0Inv;
    if (invalidates && barrier != kNoIndex) found.insert(barrier);
    if (is_barrier(role)) barrier = index;
    if (step.shape().is(Trait::Vmem, Trait::DataShare)) barrier = kNoIndex;
  }
  return found;
}

/// Which registers each loop uses, with the loops within it.
class LoopUses {
 public:
  explicit LoopUses(const Function& function)
      : nest_(find_loops(function)), loops_(nest_.loops.size()) {
    for (const Index block : function.order) {
      if (nest_.innermost[block] == kNoIndex) continue;
      Sets& sets = loops_[nest_.innermost[block]];
      for (Index index = function.blocks[block].first; index < function.blocks[block].end;
           ++index) {
        const bool loads = !function.steps[index].shape().is(Trait::Valu, Trait::Salu);
        for (const analysis::Access& access : function.accesses(index)) {
          (loads && access.writes ? sets.loaded : sets.used).insert(access.first, access.count);
        }
      }
    }
    for (Index loop = 0; loop < loops_.size(); ++loop) {
      const Index parent = nest_.loops[loop].parent;
      if (parent == kNoIndex) continue;
      loops_[parent].used.join(loops_[loop].used);
      loops_[parent].loaded.join(loops_[loop].loaded);
    }
  }

  bool empty() const { return loops_.empty(); }

  /// The innermost loop around a block; kNoIndex if there is none.
  Index loop_of(Index block) const { return nest_.innermost[block]; }

  bool contains(Index loop, Index block) const {
    Index inner = loop_of(block);
    while (inner < loop) inner = nest_.loops[inner].parent;
    return inner == loop;
  }

  /// The wait to hoist onto an edge that enters a loop. Inside the loop, a wait for an earlier load
  /// would run on every iteration, and also wait for the loop's own loads. It is not hoisted if the
  /// loop reloads the register, as software pipelining does.
  Wait wait_before(Index from, Index to, const Scoreboard& board) const {
    Wait wait;
    const Index loop = to == kNoIndex ? kNoIndex : loop_of(to);
    if (loop == kNoIndex || contains(loop, from)) return wait;
    for (const RegisterClaim& claim : board.claims()) {
      if (claim.kind != RegisterClaim::Kind::Source &&
          loops_[loop].used.meets(claim.first, claim.count) &&
          !loops_[loop].loaded.meets(claim.first, claim.count) &&
          !analysis::is_expert_counter(claim.position.event.counter)) {
        wait.require(claim.position.event.counter, claim.position.later);
      }
    }
    return wait;
  }

 private:
  struct Sets {
    RegisterSet used;
    RegisterSet loaded;
  };

  analysis::LoopNest nest_;
  std::vector<Sets> loops_;
};

/// Finds the waits for registers, and for LDS at barriers, given some that are there already.
class WaitSearch {
 public:
  WaitSearch(const Function& function, const LoopUses& loops, const Waits& given)
      : function_(function),
        loops_(loops),
        given_(given),
        memory_barriers_(find_memory_barriers(function)),
        tracker_(function.target) {}

  /// The result includes the given waits: all of them if `keeps_given`, or else those still useful.
  Waits run(bool keeps_given) {
    keeps_given_ = keeps_given;
    analysis::find_forward<Scoreboard>(
        function_, found_, [this](const Block& block, Scoreboard& board) { visit(block, board); });
    Waits waits;
    for (const auto& [place, wait] : found_) analysis::strengthen(waits[place], wait);
    return waits;
  }

 private:
  void visit(const Block& block, Scoreboard& board) {
    next_given_ = given_.lower_bound({block.first});
    for (Index index = block.first; index < block.end; ++index) {
      apply_given({index}, board);
      visit(index, board);
    }
    const auto number = static_cast<Index>(&block - function_.blocks.data());
    const Place exit{block.end - 1, block.taken == kNoIndex};
    apply_given({block.end - 1, true}, board);
    for (const Index next : block.successors()) {
      add(exit, loops_.wait_before(number, next, board), board);
    }
  }

  void add(Place place, const Wait& wait, Scoreboard& board) {
    if (wait.empty()) return;
    found_.push_back({place, wait});
    board.wait(wait);
  }

  void apply_given(Place place, Scoreboard& board) {
    if (next_given_ == given_.end() || next_given_->first != place) return;
    const Wait& wait = next_given_++->second;
    Wait useful;
    for (const RegisterClaim& claim : board.claims()) {
      for (const analysis::QueuePosition& position : {claim.position, claim.completion}) {
        const Counter counter = position.event.counter;
        if (position.is_reached_by(wait)) useful.require(counter, wait[counter]);
      }
    }
    add(place, keeps_given_ ? wait : useful, board);
  }

  void visit(Index index, Scoreboard& board) {
    const DecodedInstruction& step = function_.steps[index];
    const std::span<const analysis::Access> accesses = function_.accesses(step);
    if (step.shape().is(Trait::Valu) && !step.shape().is(Trait::Interpolation) &&
        !board.expert_mode && !board.may_be_claimed(accesses)) {
      return;
    }
    if (const std::optional<Wait> wait = stated_wait(tracker_.counters(), step)) board.wait(*wait);
    const analysis::IssuedInstruction issued{
        step.instruction, accesses, counter_events(function_.target, step.instruction), index};
    if (const auto missing = tracker_.admit(issued, board))
      found_.push_back({{index}, missing->wait});
    const MemoryRole role = role_of(function_, step);
    if (is_barrier(role)) add({index}, wait_at_barrier(index, board), board);
    if (memory_barriers_.contains(index)) add({index}, wait_for(kMemory, board), board);
    if (step.shape().is(Trait::Calls)) board.clear();  // A callee waits for everything.
    tracker_.issue(issued, board);
    const bool uses_lds = role == MemoryRole::Lds && !is_copy(analysis::lds_use_of(step));
    if (const CounterEvent event = uses_lds ? issued.events.done : issued.events.through_lds) {
      board.add({.first = kLds, .count = 1, .position = {event}, .form = step.instruction.form});
    }
    const bool uses_memory = role == MemoryRole::Load || role == MemoryRole::FlagLoad ||
                             role == MemoryRole::Store || role == MemoryRole::FlagStore;
    if (uses_memory && !memory_barriers_.empty() && issued.events.done) {
      board.add({.first = kMemory,
                 .count = 1,
                 .position = {issued.events.done},
                 .form = step.instruction.form});
    }
  }

  static Wait wait_for(Register marker, const Scoreboard& board) {
    Wait wait;
    for (const RegisterClaim& claim : board.claims()) {
      if (claim.first == marker) wait.require(claim.position.event.counter, claim.position.later);
    }
    return wait;
  }

  /// After a barrier other waves may use LDS, so its accesses must finish first. If the source
  /// waits for LDS right before the barrier, it has chosen how many may stay in flight.
  Wait wait_at_barrier(Index barrier, const Scoreboard& board) const {
    const Counters& counters = tracker_.counters();
    for (Index index = barrier; index-- > 0;) {
      if (!function_.steps[index].shape().is(Trait::Salu)) break;
      const std::optional<Wait> stated = stated_wait(counters, function_.steps[index]);
      if (!stated) break;
      if ((*stated)[Counter::Share] < counters.capacity(Counter::Share)) return {};
    }
    return wait_for(kLds, board);
  }

  const Function& function_;
  const LoopUses& loops_;
  const Waits& given_;
  std::set<Index> memory_barriers_;
  analysis::WaitTracker tracker_;
  Waits::const_iterator next_given_;
  bool keeps_given_ = false;
  std::vector<PlacedWait> found_;
};

/// Decides which of the memory-order violations that `check` would report get a wait.
class OrderPolicy {
 public:
  OrderPolicy(const Routine& routine, const Function& function)
      : function_(function), loops_(function) {
    const Counters counters(*function.target.processor);
    for (Index index = 0; index < function.steps.size(); ++index) {
      if (routine.items[index].is_generated()) continue;
      const std::optional<Wait> wait = stated_wait(counters, function.steps[index]);
      for (size_t number = 0; wait && number < kCounterCount; ++number) {
        const auto counter = static_cast<Counter>(number);
        if ((*wait)[counter] < counters.capacity(counter)) stated_[number].push_back(index);
      }
    }
  }

  bool needs_wait(const analysis::OrderViolation& violation) const {
    using enum analysis::OrderViolation::Kind;
    if (violation.wait.empty()) return false;
    if (violation.is_certain || (violation.kind != CopyAtUse && violation.kind != LdsAtBarrier)) {
      return true;
    }
    const DecodedInstruction& cause = function_.steps[violation.cause];
    return is_copy(analysis::lds_use_of(cause)) && !is_left_to_source(violation);
  }

 private:
  /// With unknown addresses, only the author can tell a pipeline's buffers apart. The source takes
  /// charge by waiting on the copy's counter itself: in the loop that has the use or, outside a
  /// loop, between the copy and the use.
  bool is_left_to_source(const analysis::OrderViolation& violation) const {
    const Instruction& copy = function_.steps[violation.cause].instruction;
    const Counter counter = counter_events(function_.target, copy).done.counter;
    const Index loop = loops_.loop_of(function_.block_of(violation.step));
    return std::ranges::any_of(stated_[static_cast<size_t>(counter)], [&](Index wait) {
      if (loop != kNoIndex) return loops_.contains(loop, function_.block_of(wait));
      return violation.cause < wait && wait < violation.step;
    });
  }

  const Function& function_;
  LoopUses loops_;
  std::array<std::vector<Index>, kCounterCount> stated_;  ///< The source's waits, by counter.
};

/// The search continues as if each wait that it finds were there. In a loop, a wait found on a
/// later iteration can make an earlier one unnecessary, so a second search drops those.
Waits find_register_waits(const Function& function, const Waits& for_order) {
  const LoopUses loops(function);
  Waits waits = WaitSearch(function, loops, for_order).run(true);
  if (!loops.empty()) waits = WaitSearch(function, loops, waits).run(false);
  for (const auto& [place, wait] : for_order) analysis::strengthen(waits[place], wait);
  return waits;
}

/// Inserts the waits. Returns, for each new item, the old item that it is or was inserted at.
std::vector<Place> insert(Routine& routine, const Waits& waits) {
  const Counters counters(*routine.target.processor);
  std::vector<Place> origins;
  Edits edits;
  auto next = waits.begin();
  for (Index index = 0; index < routine.items.size(); ++index) {
    origins.push_back({index});
    for (; next != waits.end() && next->first.item == index; ++next) {
      const Instructions instructions = counters.instructions_for(next->second);
      require_room(routine, index);
      next->first.is_after ? edits.insert_after(index, instructions)
                           : edits.insert_before(index, instructions);
      origins.insert(origins.end(), instructions.size(), {index});
    }
  }
  edits.apply(routine);
  return origins;
}

}  // namespace

// Whether an access is in flight at a barrier depends on the register waits, and a wait for that
// access may in turn make one of them unnecessary. So this iterates until no wait is added.
void add_automatic_waits(Routine& routine, Context& context) {
  RoutineFlow bare(routine, context.expressions);
  const bool orders_memory = analysis::may_have_order_violations(
      bare.function(), routine.kernel ? &*routine.kernel : nullptr);
  for (Waits for_order;;) {
    const Waits waits = find_register_waits(bare.function(), for_order);
    if (!orders_memory) return void(insert(routine, waits));

    Routine trial = routine;
    const std::vector<Place> origins = insert(trial, waits);
    RoutineFlow flow(trial, context.expressions);
    const OrderPolicy policy(trial, flow.function());
    bool has_added = false;
    for (const analysis::OrderViolation& violation :
         find_order_violations(flow.function(), trial.kernel ? &*trial.kernel : nullptr)) {
      if (!policy.needs_wait(violation)) continue;
      has_added |= analysis::strengthen(for_order[origins[violation.step]], violation.wait);
    }
    if (has_added) continue;
    routine.items = std::move(trial.items);
    return;
  }
}

}  // namespace wavesmith::lower
