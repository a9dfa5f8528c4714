// Here a wait does not end a claim, but only marks ("signs") it. When the register is used, the
// last wait that signed the claim is the one that the use depends on.
#include "analysis/surplus_waits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/data_flow.h"
#include "analysis/memory_roles.h"
#include "analysis/wait_tracker.h"

namespace wavesmith::analysis {
namespace {

/// The counters that guard a result register.
constexpr Counter kResultCounters[] = {Counter::Load, Counter::Sample, Counter::Bvh, Counter::Share,
                                       Counter::Scalar};

struct CounterSet {
  bool join(const CounterSet& other) {
    return std::exchange(bits, bits | other.bits) != (bits | other.bits);
  }

  uint64_t bits = 0;
};

class SurplusSearch {
 public:
  explicit SurplusSearch(const Function& function)
      : function_(function),
        tracker_(function.target),
        has_copies_(std::ranges::any_of(function.steps, [](const DecodedInstruction& step) {
          return is_copy(lds_use_of(step));
        })) {}

  std::vector<SurplusWait> find() {
    run_forward(function_, Scoreboard(), Scoreboard(),
                [this](const Block& block, Scoreboard& board, bool) {
                  for (Index index = block.first; index < block.end; ++index) advance(index, board);
                });
    keep_for_order();
    std::vector<SurplusWait> surplus;
    for (const auto& [step, needed] : needs_) {
      if (const std::optional<Wait> enough = weakened(step, needed))
        surplus.push_back({step, *enough});
    }
    return surplus;
  }

 private:
  std::optional<Wait> wait_at(Index index) const {
    const DecodedInstruction& step = function_.steps[index];
    return step.shape().is(Trait::Salu) ? tracker_.counters().wait_of(step.instruction)
                                        : std::nullopt;
  }

  void note_need(const RegisterClaim& claim) {
    if (claim.signer == kNoIndex) return;
    Wait& needed = needs_[claim.signer];
    if (claim.kind == RegisterClaim::Kind::Source) needed = wait_at(claim.signer).value_or(needed);
    needed.require(claim.position.event.counter, claim.later_when_signed);
  }

  void advance(Index index, Scoreboard& board) {
    const DecodedInstruction& step = function_.steps[index];
    if (const std::optional<Wait> wait = wait_at(index)) {
      needs_.try_emplace(index);
      return board.sign(*wait, index);
    }
    if (step.shape().is(Trait::Calls, Trait::Jumps) &&
        (step.target == kNoIndex || step.shape().is(Trait::Calls))) {
      for (const RegisterClaim& claim : board.claims()) note_need(claim);
      return board.clear();
    }
    const IssuedInstruction issued{step.instruction, function_.accesses(step),
                                   counter_events(function_.target, step.instruction), index};
    if (board.may_be_claimed(issued.accesses)) {
      const std::vector<RegisterClaim> claims(board.claims().begin(), board.claims().end());
      const std::optional<MissingWait> missing = tracker_.admit(issued, board);
      for (const RegisterClaim& claim : claims) {
        if (missing && claim.position.is_reached_by(missing->wait)) note_need(claim);
      }
    }
    tracker_.issue(issued, board);
  }

  bool orders_memory(const DecodedInstruction& step) const {
    switch (role_of(function_, step)) {
      case MemoryRole::Lds: return has_copies_ || lds_use_of(step) == LdsUse::Update;
      case MemoryRole::None:
        return step.shape().is(Trait::ScalarMemory) && step.operation().action != Action::Load;
      case MemoryRole::OtherAccess: return step.operation().action == Action::NoEffect;
      case MemoryRole::Wait:
      case MemoryRole::Load:
      case MemoryRole::Store:
      case MemoryRole::ScratchStore: return false;
      default: return true;
    }
  }

  /// Keeps a wait as it is if a fence can follow before the next wait for zero on its counter. Also
  /// keeps the waits at the start of a callable function, which are for the caller's loads.
  void keep_for_order() {
    run_backward<CounterSet>(function_, [this](Index index, CounterSet& open) {
      if (orders_memory(function_.steps[index])) open.bits = UINT64_MAX;
      const std::optional<Wait> wait = wait_at(index);
      if (!wait) return;
      for (const Counter counter : kResultCounters) {
        if ((open.bits & set_of(counter)) != 0) needs_[index].require(counter, (*wait)[counter]);
        if ((*wait)[counter] == 0) open.bits &= ~set_of(counter);
      }
    });
    for (Index index = 0; !function_.code.is_kernel && index < function_.steps.size() &&
                          function_.accesses(index).empty();
         ++index)
      needs_.erase(index);
  }

  std::optional<Wait> weakened(Index step, const Wait& needed) const {
    const Wait stated = wait_at(step).value_or(Wait());
    Wait enough;
    bool is_weaker = false;
    for (size_t number = 0; number < kCounterCount; ++number) {
      const auto counter = static_cast<Counter>(number);
      if (stated[counter] >= tracker_.counters().capacity(counter)) continue;
      const bool may_weaken =
          std::ranges::count(kResultCounters, counter) != 0 && needed[counter] > stated[counter];
      is_weaker |= may_weaken;
      enough.require(counter, may_weaken ? needed[counter] : stated[counter]);
    }
    return is_weaker ? std::optional(enough) : std::nullopt;
  }

  const Function& function_;
  WaitTracker tracker_;
  bool has_copies_;
  std::map<Index, Wait> needs_;
};

}  // namespace

std::vector<SurplusWait> find_surplus_waits(const Function& function) {
  return SurplusSearch(function).find();
}

}  // namespace wavesmith::analysis
