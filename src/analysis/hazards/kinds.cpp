#include "analysis/hazards/kinds.h"

#include "generated/opcodes.h"
#include "isa/counter_bits.h"
#include "support/bits.h"

namespace wavesmith::analysis::hazard {
namespace {

using enum Kind;

/// The kinds that cannot be derived from traits.
Kinds kinds_by_opcode(Opcode opcode) {
  switch (opcode) {
    case Opcode::VNop: return VectorNop;
    case Opcode::VDivFmasF32:
    case Opcode::VDivFmasF64: return DivideFmas;
    case Opcode::VReadlaneB32: return ReadsLane | SelectsLane;
    case Opcode::VReadfirstlaneB32: return ReadsLane;
    case Opcode::VWritelaneB32: return SelectsLane;
    case Opcode::VPermlane16SwapB32:
    case Opcode::VPermlane32SwapB32: return SwapsLanes;
    case Opcode::VFmaF64:
    case Opcode::VFmacF64: return FmaF64;
    case Opcode::VAccvgprReadB32: return AccumulatorRead;
    case Opcode::VAccvgprWriteB32: return AccumulatorWrite;
    case Opcode::VMfmaF32_32x32x1f32:
    case Opcode::VMfmaF32_32x32x2f32:
    case Opcode::VMfmaF32_16x16x1f32:
    case Opcode::VMfmaF32_16x16x4f32:
    case Opcode::VMfmaF32_4x4x1f32: return MfmaF32;
    case Opcode::VMfmaF64_16x16x4f64:
    case Opcode::VMfmaF64_4x4x4f64: return MfmaF64;
    case Opcode::SSetregB32:
    case Opcode::SSetregImm32B32: return SetsHardwareRegister;
    case Opcode::SGetregB32: return GetsHardwareRegister;
    case Opcode::SRfeB64:
    case Opcode::SRfeRestoreB64: return ReturnsFromTrap;
    case Opcode::SDenormMode: return SetsDenormMode;
    case Opcode::SSendmsg:
    case Opcode::SSendmsghalt:
    case Opcode::STtracedata: return SendsM0;
    case Opcode::SMovrelsB32:
    case Opcode::SMovrelsB64:
    case Opcode::SMovreldB32:
    case Opcode::SMovreldB64:
    case Opcode::DsReadAddtidB32:
    case Opcode::DsWriteAddtidB32: return IndexesM0;
    case Opcode::LdsParamLoad:
    case Opcode::LdsDirectLoad: return LdsDirect;
    default: return {};
  }
}

bool waits_for_zero(const Function& function, const DecodedInstruction& step, NameGroup group,
                    std::string_view name) {
  const NamedValue* counter = namesake_in(find_named(name), group, *function.target.processor);
  return counter != nullptr && CounterBits(*counter).get(step.instruction.get(Field::Simm16)) == 0;
}

Kinds dependency_wait_kinds(const Function& function, const DecodedInstruction& step) {
  static constexpr std::pair<std::string_view, Kind> kCounters[] = {{"depctr_vm_vsrc", VmVsrcZero},
                                                                    {"depctr_va_vdst", VaVdstZero},
                                                                    {"depctr_va_sdst", VaSdstZero},
                                                                    {"depctr_va_vcc", VaVccZero},
                                                                    {"depctr_sa_sdst", SaSdstZero}};
  Kinds kinds;
  for (const auto& [name, kind] : kCounters) {
    kinds.add(kind, waits_for_zero(function, step, NameGroup::DependencyCounter, name));
  }
  return kinds;
}

Kinds scalar_kinds(const Function& function, const DecodedInstruction& step) {
  const auto is_zero = [&] { return step.instruction.get(Field::Simm16) == 0; };
  Kinds kinds;
  switch (step.opcode()) {
    case Opcode::SWaitcntDepctr: return dependency_wait_kinds(function, step);
    case Opcode::SWaitcnt:
      kinds.add(AllCountersZero, is_zero());
      kinds.add(LgkmZero, waits_for_zero(function, step, NameGroup::WaitCounter, "lgkmcnt"));
      return kinds | CounterWait;
    case Opcode::SWaitcntLgkmcnt: return is_zero() ? CounterWait | LgkmZero : CounterWait;
    case Opcode::SWaitcntVscnt: return is_zero() ? CounterWait | StoreCountZero : CounterWait;
    case Opcode::SWaitcntVmcnt:
    case Opcode::SWaitcntExpcnt:
    case Opcode::SWaitIdle: return CounterWait;
    default: break;
  }
  for (const Operand& operand : step.shape().positional()) {
    kinds.add(Branch, operand.kind == OperandKind::Branch);
    kinds.add(Salu, operand.kind == OperandKind::Register || operand.kind == OperandKind::Constant);
  }
  return kinds;
}

bool shifts_result(const DecodedInstruction& step) {
  constexpr unsigned kWholeDword = 6;
  constexpr unsigned kHighHalfBit = 14;
  constexpr unsigned kOddByteBit = 13;  // op_sel of src2, in instructions that write a byte.
  const Instruction& instruction = step.instruction;
  const Shape& shape = step.shape();
  if (shape.is(Trait::UsesSdwa)) {
    return shape.find(Field::DstSel) != nullptr && instruction.get(Field::DstSel) != kWholeDword;
  }
  if (shape.suffix != Suffix::E64 || shape.is(Trait::Packed, Trait::Matrix)) return false;
  if (shape.find(Field::OpSel) == nullptr || shape.find(Field::OpSelHi) != nullptr) return false;
  if (instruction.bits.test(kHighHalfBit)) return true;
  const Operand* result = shape.find(Field::Vdst);
  return instruction.bits.test(kOddByteBit) && result != nullptr && result->is(OperandFlag::In);
}

/// LLVM gives integer dot products no op_sel.
bool selects_high_source(const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  if (!shape.is(Trait::Packed) || step.instruction.get(Field::OpSelHi) % 2 == 0) return false;
  return !shape.is(Trait::DotProduct) || is_float(step.operation().result.element);
}

Kinds operand_kinds(const Function& function, const DecodedInstruction& step) {
  Kinds kinds;
  for (const Operand& operand : step.shape().positional()) {
    if (operand.kind != OperandKind::Register) continue;
    kinds.add(ValuWritesMask,
              operand.field == Field::Sdst && operand.size_rule == SizeRule::LaneMask);
    if (!operand.is(OperandFlag::In)) continue;
    kinds.add(ReadsMask, operand.size_rule == SizeRule::LaneMask);
    if (function.target.has(Feature::Gfx10)) continue;
    const unsigned code = step.instruction.register_code(operand);
    kinds.add(ReadsZeroFlag, code == code::kVccIsZero || code == code::kExecIsZero);
    kinds.add(IndexesM0, code == code::kLdsDirect);
  }
  return kinds;
}

Kinds vector_kinds(const Function& function, const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  Kinds kinds = Valu;
  if (shape.is(Trait::Matrix)) {
    kinds.add(function.target.has(Feature::Gfx11) ? Wmma : Mfma);
    kinds.add(SparseMatrix, shape.positional().front().is(OperandFlag::In));
    return kinds;
  }
  kinds.add(Transcendental, shape.is(Trait::Transcendental));
  kinds.add(Dot, shape.is(Trait::DotProduct));
  kinds.add(Dpp, shape.is(Trait::UsesDpp));
  kinds.add(IndexesM0, shape.is(Trait::Interpolation));
  kinds.add(ComparesToExec, shape.writes(ImplicitRegister::Exec));
  kinds.add(ValuWritesMask, shape.writes(ImplicitRegister::Vcc));
  kinds.add(Permlane,
            function.target.has(Feature::Gfx10) && step.operation().is(Qualifier::Permutes));
  if (function.target.has(Feature::Gfx9_4)) {
    kinds.add(ShiftsResult, shifts_result(step));
    kinds.add(PackedHighSource, selects_high_source(step));
  }
  return kinds | operand_kinds(function, step);
}

Kinds store_kinds(const Function& function, const DecodedInstruction& step) {
  bool wide = false;
  bool by_sgpr = false;
  for (const Access& access : function.accesses(step)) {
    by_sgpr |= access.is(Field::Soffset);
    wide |= access.is(Field::Vdata) && access.reads && access.count > 2;
  }
  if (!wide) return {};
  return by_sgpr ? WideStoreBySgpr : WideStore;
}

Kinds vector_memory_kinds(const Function& function, const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  const bool is_image = shape.find(Field::Dmask) != nullptr;
  Kinds kinds = Vmem;
  if (is_image) {
    kinds.add(Image);
    kinds.add(LongImage, step.instruction.size >= 16);
  } else {
    kinds.add(Buffer, shape.find(Field::Srsrc) != nullptr);
    if (shape.is(Trait::Store, Trait::Atomic)) kinds.add(store_kinds(function, step));
  }
  kinds.add(FillsLds, shape.is(Trait::Load) && shape.find(Field::Vdst) == nullptr &&
                          shape.find(Field::Vdata) == nullptr);
  kinds.add(IndexesM0,
            shape.reads(ImplicitRegister::M0) && !(kinds.has(Buffer) && kinds.has(FillsLds)));
  kinds.add(FloatAtomic, shape.is(Trait::Atomic) && is_float(step.operation().result.element));
  return kinds;
}

}  // namespace

Kinds kinds_of(const Function& function, const DecodedInstruction& step) {
  const Shape& shape = step.shape();
  Kinds kinds = Any | kinds_by_opcode(step.opcode());
  for (const Access& access : function.accesses(step)) {
    kinds.add(WritesScalar, access.writes && reg::is_scalar(access.first));
  }
  if (shape.is(Trait::Valu)) return kinds | vector_kinds(function, step);
  if (shape.is(Trait::Salu)) return kinds | scalar_kinds(function, step);
  if (shape.is(Trait::Vmem)) return kinds | vector_memory_kinds(function, step);
  kinds.add(Export, shape.is(Trait::Export));
  if (shape.is(Trait::ScalarMemory)) {
    kinds.add(Smem);
    kinds.add(SmemBuffer, step.operation().space == Space::Buffer);
  } else if (shape.is(Trait::DataShare)) {
    kinds.add(Lds);
    kinds.add(SendsM0, step.instruction.get(Field::Gds) != 0);
  } else if (kinds.has(LdsDirect)) {
    kinds.add(VaVdstZero, unfinished_valus_allowed(step) == 0);
    kinds.add(VmVsrcZero,
              function.target.has(Feature::Gfx12) && step.instruction.get(Field::WaitVmVsrc) == 0);
  }
  return kinds;
}

std::optional<unsigned> hardware_register_read(const DecodedInstruction& step) {
  constexpr BitField kId{0, 6};
  if (step.opcode() != Opcode::SGetregB32) return std::nullopt;
  return kId.get(step.instruction.get(Field::Simm16));
}

unsigned wait_states_of(const Target& target, const DecodedInstruction& step) {
  if (step.opcode() != Opcode::SNop) return 1;
  const unsigned limit = target.has(Feature::Gfx8) ? 16 : 8;
  return step.instruction.get(Field::Simm16) % limit + 1;
}

unsigned passes_of(const DecodedInstruction& step) {
  constexpr unsigned kFirstNarrowFormat = 2;  // After fp8 and bf8.
  const Shape& shape = step.shape();
  if (shape.passes == 0 || shape.find(Field::Src0)->size_rule != SizeRule::MatrixA) {
    return shape.passes;
  }
  const bool is_mfma = shape.find(Field::Cbsz) != nullptr;
  const unsigned widest = std::min(step.instruction.get(is_mfma ? Field::Cbsz : Field::MatrixAFmt),
                                   step.instruction.get(is_mfma ? Field::Blgp : Field::MatrixBFmt));
  return widest >= kFirstNarrowFormat ? shape.passes / 2 : shape.passes;
}

unsigned unfinished_valus_allowed(const DecodedInstruction& step) {
  return step.instruction.get(Field::WaitVdst) | step.instruction.get(Field::WaitVaVdst);
}

}  // namespace wavesmith::analysis::hazard
