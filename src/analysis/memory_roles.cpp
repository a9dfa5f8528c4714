#include "analysis/memory_roles.h"

#include "codec/memory_scope.h"

namespace wavesmith::analysis {
namespace {

MemoryRole control_role(const Function& function, const DecodedInstruction& step) {
  constexpr unsigned kDeallocateVgprs = 3;
  constexpr int kWorkgroupBarrier = -1;
  const auto number = static_cast<int16_t>(step.instruction.get(Field::Simm16));
  switch (step.operation().control) {
    case ControlKind::Barrier: return MemoryRole::Barrier;
    case ControlKind::BarrierSignal:
      return constant_operand(function, step, Field::Src0) ==
                     static_cast<uint32_t>(kWorkgroupBarrier)
                 ? MemoryRole::BarrierSignal
                 : MemoryRole::OtherSignal;
    case ControlKind::BarrierWait:
      return number == kWorkgroupBarrier ? MemoryRole::BarrierWait : MemoryRole::None;
    case ControlKind::SendMessage:
      return function.target.has(Feature::Gfx11) && number == kDeallocateVgprs
                 ? MemoryRole::Deallocate
                 : MemoryRole::None;
    default: return MemoryRole::None;
  }
}

MemoryRole vector_memory_role(const Function& function, const DecodedInstruction& step) {
  const Operation& operation = step.operation();
  const auto reaches_device = [&] {
    return stated_scope(function.target, step.instruction) == MemoryScope::Device;
  };
  const auto may_be_flag = [&] {
    return operation.result.bytes() <= kMaxAtomicBytes && reaches_device();
  };
  switch (operation.action) {
    case Action::Load:
      if (operation.space == Space::Scratch) return MemoryRole::OtherAccess;
      return may_be_flag() ? MemoryRole::FlagLoad : MemoryRole::Load;
    case Action::Store:
      if (operation.space == Space::Scratch) return MemoryRole::ScratchStore;
      return may_be_flag() ? MemoryRole::FlagStore : MemoryRole::Store;
    case Action::Atomic:
      return is_float(operation.result.element) ? MemoryRole::Store : MemoryRole::FlagStore;
    default:
      if (operation.is(Qualifier::WritesBack) && reaches_device()) return MemoryRole::WriteBack;
      return operation.is(Qualifier::Invalidates) ? MemoryRole::Invalidate
                                                  : MemoryRole::OtherAccess;
  }
}

}  // namespace

bool runs_on_one_unit(const Target& target, const program::Descriptor& descriptor) {
  if (!target.has(Feature::Gfx10)) return !descriptor.tg_split;
  return target.has(Feature::WgpMode) && descriptor.cu_mode;
}

MemoryRole role_of(const Function& function, const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  if (shape.is(Trait::Vmem, Trait::DataShare)) {
    if (lds_use_of(step) != LdsUse::None) return MemoryRole::Lds;
    return shape.is(Trait::Vmem) ? vector_memory_role(function, step) : MemoryRole::OtherAccess;
  }
  if (!shape.is(Trait::Salu)) return MemoryRole::None;
  if (shape.is(Trait::Calls)) return MemoryRole::Call;
  const Action action = step.operation().action;
  return action == Action::Wait      ? MemoryRole::Wait
         : action == Action::Control ? control_role(function, step)
                                     : MemoryRole::None;
}

}  // namespace wavesmith::analysis
