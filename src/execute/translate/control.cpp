// Branches, barriers, messages, and the wave's own registers.
#include "execute/fault.h"
#include "execute/mode.h"
#include "execute/translate/hardware_registers.h"
#include "execute/translate/translators.h"

namespace wavesmith::execute {
namespace {

template <typename Test>
void branch_if(Emitter& emitter, uint64_t target, Test test) {
  emitter.call([=](Wave& wave) {
    if (test(wave)) wave.pc = target;
  });
}

void save_return_address(const Operands& operands) {
  const Operand* result = operands.result();
  if (result == nullptr) return;
  Emitter& emitter = operands.emitter();
  emitter.call([to = operands.scalar_result(*result), address = emitter.next_pc()](Wave& wave) {
    wave.set_pair(to, address);
  });
}

void translate_jump(const Operands& operands, bool is_relative) {
  Emitter& emitter = operands.emitter();
  emitter.call([from = operands.scalars(operands[Field::Src0], is_relative),
                base = is_relative ? emitter.next_pc() : 0](Wave& wave) {
    wave.pc = base + wave.pair(from);
  });
  save_return_address(operands);
}

void set_mode(Emitter& emitter, BitField field, uint32_t value) {
  emitter.call([=](Wave& wave) { wave.mode = field.with(wave.mode, value); });
}

void set_in_m0(const Operands& operands, BitField field, Field source) {
  operands.emitter().call([=, m0 = operands.m0(), from = operands.scalars(source)](Wave& wave) {
    wave[m0] = field.with(wave[m0], wave[from]);
  });
}

void translate_mode_change(const Operands& operands) {
  Emitter& emitter = operands.emitter();
  const uint32_t number = operands.get(Field::Simm16);
  switch (operands.operation().control) {
    case ControlKind::SetRounding: return set_mode(emitter, mode::kRounding, number);
    case ControlKind::SetDenormals: return set_mode(emitter, mode::kDenormals, number);
    case ControlKind::SetVgprBanks:
      set_mode(emitter, mode::kSourceBanks, number);
      return set_mode(emitter, mode::kResultBank, number >> mode::kSourceBanks.width);
    case ControlKind::IndexOn:
      set_in_m0(operands, mode::kIndexInM0, Field::Src0);
      set_in_m0(operands, mode::kIndexedOperandsInM0, Field::Src1);
      return set_mode(emitter, mode::kIndexing, 1);
    case ControlKind::IndexOff: return set_mode(emitter, mode::kIndexing, 0);
    case ControlKind::SetVectorSkip:
      return emitter.call(
          [bits = operands.scalars(Field::Src0), bit = operands.scalars(Field::Src1)](Wave& wave) {
            wave.mode = mode::kVectorSkip.with(wave.mode, wave[bits] >> (wave[bit] & 31));
          });
    default: return translate_set_register(operands);
  }
}

/// The clock counts the wave's own instructions, so that runs repeat exactly.
void read_clock(const Operands& operands) {
  const Operand& result = *operands.result();
  operands.emitter().call(
      [to = operands.scalar_result(result), words = operands.dwords(result)](Wave& wave) {
        std::memcpy(wave.words(to), &wave.instructions, words * sizeof(uint32_t));
      });
  operands.emitter().end_block();
}

void send_message(const Operands& operands) {
  constexpr unsigned kDeallocateVgprs = 3;
  constexpr unsigned kGetRealtime = 131;
  const bool returns = operands.result() != nullptr;
  const unsigned message = operands.get(returns ? Field::Src0 : Field::Simm16) & 0xff;
  if (returns && message == kGetRealtime) return read_clock(operands);
  if (message == kDeallocateVgprs && operands.emitter().has(Feature::Gfx11)) return;
  operands.refuse("there is no host or graphics pipeline to take this message");
}

void trap(const Operands& operands) {
  constexpr unsigned kDebugTrap =
      3;  // ROCm's handler returns from it when no debugger is attached.
  const unsigned id = operands.get(Field::Simm16) & 0xff;
  if (id != kDebugTrap) raise(rule::kTrap, "the kernel stops itself with trap {}", id);
}

void wait_at_barrier(Emitter& emitter, int id) {
  emitter.call([=](Wave& wave) {
    wave.awaited_barrier = id;
    wave.state = Wave::State::AtBarrier;
  });
  emitter.end_block();
}

/// The instructions that name a barrier by a constant or by m0.
void translate_barrier(const Operands& operands) {
  static constexpr BitField kIdInM0{0, 6};
  static constexpr BitField kMembersInM0{16, 7};
  const ControlKind kind = operands.operation().control;
  const ScalarSlot source = operands.scalars(Field::Src0);
  Emitter& emitter = operands.emitter();
  ScalarSlot result =
      operands.shape().writes(ImplicitRegister::Scc) ? slots::kScc : emitter.temporary_scalars();
  if (operands.result() != nullptr) result = operands.scalar_result(*operands.result());
  emitter.call([=, m0 = operands.m0()](Wave& wave) {
    const auto id = static_cast<int>(sign_extend(wave[source], kIdInM0.width));
    const auto members = static_cast<unsigned>(kMembersInM0.get(wave[m0]));
    if (kind == ControlKind::BarrierInit ||
        (kind == ControlKind::BarrierSignal && source == m0 && members != 0)) {
      wave.barriers->set_member_count(id, members);
    }
    if (kind == ControlKind::BarrierSignal)
      wave[result] = wave.barriers->signal(id, wave.number) ? 1 : 0;
    if (kind == ControlKind::BarrierJoin) wave.barriers->join(id, wave.number);
    if (kind == ControlKind::BarrierState) wave[result] = wave.barriers->state(id);
  });
}

void set_state(Emitter& emitter, Wave::State state) {
  emitter.call([=](Wave& wave) { wave.state = state; });
  emitter.end_block();
}

}  // namespace

uint64_t branch_target(const Operands& operands) {
  constexpr int64_t kWordBytes = 4;
  return operands.emitter().next_pc() + kWordBytes * operands.offset(Field::Simm16);
}

void translate_branch(const Operands& operands) {
  Emitter& emitter = operands.emitter();
  const uint64_t target = branch_target(operands);
  save_return_address(operands);
  emitter.end_block();
  switch (operands.operation().condition) {
    case Condition::Always: return branch_if(emitter, target, [](Wave&) { return true; });
    case Condition::SccClear:
      return branch_if(emitter, target, [](Wave& wave) { return wave[slots::kScc] == 0; });
    case Condition::SccSet:
      return branch_if(emitter, target, [](Wave& wave) { return wave[slots::kScc] != 0; });
    case Condition::VccZero:
      return branch_if(emitter, target, [](Wave& wave) { return wave.mask(slots::kVcc) == 0; });
    case Condition::VccNotZero:
      return branch_if(emitter, target, [](Wave& wave) { return wave.mask(slots::kVcc) != 0; });
    case Condition::ExecZero:
      return branch_if(emitter, target, [](Wave& wave) { return wave.exec() == 0; });
    case Condition::ExecNotZero:
      return branch_if(emitter, target, [](Wave& wave) { return wave.exec() != 0; });
    case Condition::Debugging: return;
  }
}

void translate_control(const Operands& operands) {
  using enum ControlKind;
  Emitter& emitter = operands.emitter();
  switch (const ControlKind kind = operands.operation().control) {
    case EndProgram: return set_state(emitter, Wave::State::Ended);
    case Sleep: return set_state(emitter, Wave::State::Sleeping);
    case Trap: return trap(operands);
    case Illegal: raise(rule::kIllegal, "this instruction marks code that must never run");
    case GetPc: return save_return_address(operands);
    case Jump:
    case JumpRelative: emitter.end_block(); return translate_jump(operands, kind == JumpRelative);
    case GetRegister: return translate_get_register(operands);
    case SetIndex: return set_in_m0(operands, mode::kIndexInM0, Field::Src0);
    case SetIndexMode: return set_in_m0(operands, mode::kIndexedOperandsInM0, Field::Simm16);
    case SetRegister:
    case SetRounding:
    case SetDenormals:
    case SetVgprBanks:
    case SetVectorSkip:
    case IndexOn:
    case IndexOff: emitter.end_block(); return translate_mode_change(operands);
    case ReadClock: return read_clock(operands);
    case ReadWaveId:
      return emitter.call([to = operands.scalar_result(*operands.result())](Wave& wave) {
        wave[to] = wave.number;
      });
    case SendMessage: return send_message(operands);
    case Barrier:
      emitter.call([](Wave& wave) { wave.barriers->signal(Barriers::kWorkgroup, wave.number); });
      return wait_at_barrier(emitter, Barriers::kWorkgroup);
    case BarrierWait:
      return wait_at_barrier(emitter, static_cast<int>(operands.offset(Field::Simm16)));
    case BarrierLeave:
      return emitter.call(
          [](Wave& wave) { wave[slots::kScc] = wave.barriers->leave(wave.number) ? 1 : 0; });
    case BarrierSignal:
    case BarrierInit:
    case BarrierJoin:
    case BarrierState: return translate_barrier(operands);
    case Fork:
    case Join:
    case HalfWaveBegin:
    case HalfWaveEnd: return translate_divergence(operands);
  }
}

}  // namespace wavesmith::execute
