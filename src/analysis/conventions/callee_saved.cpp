#include "analysis/conventions/callee_saved.h"

#include <algorithm>

#include "analysis/conventions/moves.h"
#include "analysis/data_flow.h"
#include "analysis/liveness.h"
#include "generated/opcodes.h"

namespace wavesmith::analysis {
namespace {

/// True if it writes exec other than to enable all lanes and then restore the mask.
bool turns_lanes_off(const Function& function) {
  int balance = 0;
  for (const DecodedInstruction& step : function.steps) {
    for (const Access& access : function.accesses(step)) {
      if (!access.writes || access.first != reg::kExec) continue;
      balance += lanes_after(function, step, Lanes::Active) == Lanes::Active ? 1 : -1;
    }
  }
  return balance > 0;
}

class ExitFinder {
 public:
  ExitFinder(const Function& function, std::span<const Call> calls)
      : function_(function), calls_(calls) {}

  Exits run() && {
    RegisterSet kept = kept_registers(function_.target, Convention::C);
    kept.join(kept_registers(function_.target, Convention::Gfx));
    MoveTracker tracker(function_, kept);
    run_forward(function_, ValueState(), ValueState::blind(),
                [&](const Block& block, ValueState& state, bool settled) {
                  follow(block, tracker, state, settled);
                  state.drop_vector_constants();
                });
    found_.writes_stack |= tracker.writes_stack();
    return std::move(found_);
  }

 private:
  void follow(const Block& block, MoveTracker& tracker, ValueState& state, bool settled) {
    for (Index index = block.first; index < block.end && !state.is_blind(); ++index) {
      const DecodedInstruction& step = function_.steps[index];
      tracker.advance(index, state);
      if (!step.shape().is(Trait::Calls, Trait::Jumps)) continue;
      const Call* call = find_call(calls_, index);
      if (step.shape().is(Trait::Jumps)) {
        if (settled && step.target == kNoIndex) leave(index, call, state);
      } else if (call != nullptr && call->effects != nullptr) {
        tracker.apply(*call->effects, state);
      } else {
        state = ValueState::blind();
      }
    }
  }

  /// Earlier releases of LLVM return through whichever pair they restored the address to.
  bool jumps_to_return_address(const DecodedInstruction& step, const ValueState& state) const {
    const std::span<const Access> accesses = function_.accesses(step);
    return step.opcode() == Opcode::SSetpcB64 && !accesses.empty() &&
           state.value(accesses[0].first) == Value{abi::kReturnAddress};
  }

  void leave(Index index, const Call* tail_call, const ValueState& state) {
    const DecodedInstruction& step = function_.steps[index];
    const bool returns = function_.returns(step) || jumps_to_return_address(step, state);
    if (!returns && (tail_call == nullptr || tail_call->effects == nullptr)) return;
    Exit exit{.step = index};
    if (const Value top = state.value(abi::kStackPointer); top.base == abi::kStackPointer) {
      exit.stack_growth = top.offset;
    }
    const RegisterSet& touched = state.touched();
    for (Register number = touched.next(); number != reg::kNone;
         number = touched.next(number + 1)) {
      const TrackedValue content = state.get(number);
      if (content.active.base == Value::kUnproven && state.stored.contains(number)) {
        exit.unproven.insert(number);
      } else if (content.active != Value{number}) {
        exit.changed.insert(number);
      }
      if (content.inactive != Value{number} && content.inactive.base != Value::kUnproven) {
        exit.changed_inactive.insert(number);
      }
    }
    if (returns && !function_.returns(step)) exit.changed.erase(abi::kReturnAddress, 2);
    if (!returns) {
      exit.changed.join(tail_call->effects->changes);
      found_.writes_stack |= tail_call->effects->writes_stack;
    }
    found_.changed.join(exit.changed);
    found_.exits.push_back(exit);
  }

  const Function& function_;
  std::span<const Call> calls_;
  Exits found_;
};

}  // namespace

bool may_break_convention(const Function& function, const RegisterSet& kept) {
  const auto is_suspect = [&](const DecodedInstruction& step) {
    if (step.opcode() == Opcode::VWritelaneB32) return true;
    return std::ranges::any_of(function.accesses(step), [&](const Access& access) {
      if (!access.writes) return false;
      return access.first == reg::kExec
                 ? lanes_after(function, step, Lanes::Active) != Lanes::Active
                 : kept.meets(access.first, access.count);
    });
  };
  return std::ranges::any_of(function.steps, is_suspect);
}

Exits find_exits(const Function& function, std::span<const Call> calls) {
  return ExitFinder(function, calls).run();
}

CallEffects effects_of(const Function& function, const CalleeContract& contract,
                       std::span<const Call> calls, const Exits& exits) {
  CallEffects effects{.changes = exits.changed,
                      .result_vgprs = abi::result_vgprs(
                          contract.may_be_other ? Convention::Gfx : contract.convention),
                      .is_seen = true,
                      .writes_stack = exits.writes_stack};
  effects.changes.erase(abi::kReturnAddress, 2);
  effects.changes.erase(reg::kExec, 2);
  if (contract.is_stated) effects.may_change = free_registers(function.target, contract.convention);
  if (!calls.empty() || turns_lanes_off(function)) {
    effects.inputs.fill();
    return effects;
  }
  const auto results = [&](Index step, RegisterSet& live) {
    if (function.returns(function.steps[step])) live.insert(reg::kVgpr, effects.result_vgprs);
  };
  effects.inputs = live_into_blocks(function, results)[0];
  return effects;
}

Index first_writer(const Function& function, std::span<const Call> calls, Register number) {
  const auto writes = [&](const Access& a) { return a.writes && a.contains(number); };
  for (Index index = 0; index < function.steps.size(); ++index) {
    const Call* call = find_call(calls, index);
    const bool by_callee =
        call != nullptr && call->effects != nullptr && call->effects->changes.contains(number);
    if (by_callee || std::ranges::any_of(function.accesses(index), writes)) return index;
  }
  return kNoIndex;
}

}  // namespace wavesmith::analysis
