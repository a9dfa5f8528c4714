#include "analysis/conventions/contract.h"

#include <algorithm>

namespace wavesmith::analysis {

const Call* find_call(std::span<const Call> calls, Index step) {
  const auto found = std::ranges::lower_bound(calls, step, {}, &Call::step);
  return found == calls.end() || found->step != step ? nullptr : &*found;
}

RegisterSet kept_registers(const Target& target, Convention callee) {
  RegisterSet kept;
  for (unsigned number = 0; number < code::kVectorCount; ++number) {
    if (abi::keeps_sgpr(target, callee, number)) kept.insert(number);
    if (abi::keeps_vgpr(number)) kept.insert(reg::kVgpr + number);
    if (abi::keeps_agpr(target, number)) kept.insert(reg::kAgpr + number);
  }
  return kept;
}

RegisterSet free_registers(const Target& target, Convention callee) {
  RegisterSet free;
  free.insert(0, target.processor->sgprs);
  free.insert(reg::kVcc, 2);
  free.insert(reg::kM0);
  free.insert(reg::kScc);
  free.insert(reg::kVgpr, reg::kCount - reg::kVgpr);
  free.remove(kept_registers(target, callee));
  return free;
}

CallEffects assumed_effects(const Target& target, const CalleeContract& callee) {
  CallEffects effects{.changes = free_registers(target, callee.convention),
                      .result_vgprs = abi::result_vgprs(callee.convention)};
  effects.may_change = effects.changes;
  effects.inputs.fill();
  if (callee.is_stated) return effects;
  // Earlier releases of LLVM keep every SGPR from the stack pointer up.
  effects.changes.erase(abi::kStackPointer, target.processor->sgprs - abi::kStackPointer);
  if (callee.may_be_other) {
    effects.changes.keep(free_registers(target, other_convention(callee.convention)));
    effects.result_vgprs = abi::result_vgprs(Convention::Gfx);
  }
  return effects;
}

}  // namespace wavesmith::analysis
