#include "analysis/waits.h"

#include "analysis/data_flow.h"
#include "analysis/feasible_paths.h"

namespace wavesmith::analysis {
namespace {

class WaitSearch {
 public:
  WaitSearch(const Function& function, std::vector<UnwaitedUse>& uses)
      : function_(function), tracker_(function.target), uses_(uses) {}

  void operator()(const Block& block, Scoreboard& board) const {
    for (Index index = block.first; index < block.end; ++index) {
      const DecodedInstruction& step = function_.steps[index];
      if (!board.claims().empty() && step.shape().is(Trait::Salu, Trait::Interpolation)) {
        if (const std::optional<Wait> wait = tracker_.counters().wait_of(step.instruction))
          board.wait(*wait);
      }
      const bool claims_nothing = step.shape().is(Trait::Valu) && !board.expert_mode;
      if (claims_nothing && !board.may_be_claimed(function_.accesses(step))) [[likely]]
        continue;
      const IssuedInstruction issued{step.instruction, function_.accesses(step),
                                     counter_events(function_.target, step.instruction), index};
      if (const std::optional<MissingWait> missing = tracker_.admit(issued, board)) {
        uses_.push_back({index, *missing});
      } else if (function_.returns(step)) {
        check_return(index, board);
      }
      // By convention a callee waits for everything, both on entry and before it returns.
      if (step.shape().is(Trait::Calls)) board.clear();
      tracker_.issue(issued, board);
    }
  }

 private:
  void check_return(Index index, Scoreboard& board) const {
    MissingWait missing;
    for (const RegisterClaim& claim : board.claims()) {
      if (claim.kind != RegisterClaim::Kind::Source &&
          !is_expert_counter(claim.position.event.counter)) {
        missing.add(claim, claim.first, "returned to the caller");
      }
    }
    if (missing.wait.empty()) return;
    board.wait(missing.wait);
    uses_.push_back({index, missing, true});
  }

  const Function& function_;
  WaitTracker tracker_;
  std::vector<UnwaitedUse>& uses_;
};

/// Path splitting may report an instruction several times. Merges those into one wait.
void merge_copies(std::vector<UnwaitedUse>& uses) {
  std::ranges::stable_sort(uses, {}, [](const UnwaitedUse& use) {
    return std::pair(use.step, use.missing.claim.kind == RegisterClaim::Kind::FlatResult);
  });
  size_t count = 0;
  for (const UnwaitedUse& use : uses) {
    if (count != 0 && uses[count - 1].step == use.step) {
      strengthen(uses[count - 1].missing.wait, use.missing.wait);
    } else {
      uses[count++] = use;
    }
  }
  uses.resize(count);
}

}  // namespace

std::vector<UnwaitedUse> find_unwaited_uses(const Function& function) {
  std::vector<UnwaitedUse> uses = search_feasible_paths(function, [](const Function& graph) {
    std::vector<UnwaitedUse> found;
    find_forward<Scoreboard>(graph, found, WaitSearch(graph, found));
    return found;
  });
  merge_copies(uses);
  return uses;
}

}  // namespace wavesmith::analysis
