#include "analysis/access.h"

#include "codec/image.h"
#include "codec/operand_size.h"
#include "codec/registers.h"
#include "generated/opcodes.h"
#include "isa/operation.h"

namespace wavesmith::analysis {
namespace {

/// An SDWA result that fills part of its register may keep the rest.
bool preserves_rest(const Instruction& instruction) {
  constexpr unsigned kWholeDword = 6;
  constexpr unsigned kPreserve = 2;
  return instruction.get(Field::DstUnused) == kPreserve &&
         instruction.get(Field::DstSel) != kWholeDword;
}

/// A buffer or image compare-and-swap takes two values, and returns the old value in the first.
bool returns_half_its_data(const Instruction& instruction) {
  return operation_of(instruction.form->opcode).atomic == AtomicKind::CompareSwap;
}

/// The registers of a packed pair that op_sel and op_sel_hi select: bit 0 for the first, bit 1 for
/// the second.
unsigned selected_registers(const Instruction& instruction, Field field) {
  const unsigned source = field == Field::Src0 ? 0 : field == Field::Src1 ? 1 : 2;
  const auto selected = [&](Field list) { return 1U << (instruction.get(list) >> source & 1); };
  if (instruction.form->opcode == Opcode::VPkMovB32) return selected(Field::OpSel);
  return selected(Field::OpSel) | selected(Field::OpSelHi);
}

}  // namespace

Access narrowed(const Instruction& instruction, Access access) {
  const Shape& shape = instruction.shape();
  if (shape.is(Trait::Load) && access.reads && access.writes && access.count == 1) {
    access.reads = false;
    const bool is_high = operation_of(instruction.form->opcode).is(Qualifier::HighHalf);
    access.halves = is_high ? kHighHalf : kLowHalf;
  } else if (shape.is(Trait::Packed) && !shape.is(Trait::Matrix) && access.count == 2 &&
             !access.writes && !access.implicit && shape.find(Field::OpSelHi) != nullptr) {
    const unsigned selected = selected_registers(instruction, access.field);
    access.first += std::countr_zero(selected);
    access.count = std::popcount(selected);
  }
  return access;
}

bool keeps_other_half(const Target& target, const Instruction& instruction) {
  // gfx8 clears the high half, and gfx10 keeps it. gfx9 keeps it for the instructions that have
  // op_sel, and for the other multiply-adds.
  if (!target.has(Feature::Gfx9)) return false;
  const Shape& shape = instruction.shape();
  return target.has(Feature::Gfx10) || shape.find(Field::OpSel) != nullptr ||
         shape.find(Field::K) != nullptr ||
         operation_of(instruction.form->opcode).is(Qualifier::ReadsOld);
}

AccessReader::AccessReader(const Target& target) : target_(target) {
  const auto set = [&](ImplicitRegister which, Register first, uint8_t count) {
    implicit_[static_cast<size_t>(which)] = {.first = first, .count = count, .implicit = true};
  };
  const uint8_t mask_size = target.wave32 ? 1 : 2;
  set(ImplicitRegister::Exec, reg::kExec, mask_size);
  set(ImplicitRegister::Vcc, reg::kVcc, mask_size);
  set(ImplicitRegister::Scc, reg::kScc, 1);
  set(ImplicitRegister::M0, reg::kM0, 1);
  const bool is_architected = target.has(Feature::ArchitectedFlatScratch);
  set(ImplicitRegister::FlatScratch,
      is_architected ? reg::kNone : reg::flat_scratch(*target.processor), 2);
}

/// Sets the access's register from an operand code. False if the code is not a register.
bool AccessReader::place(unsigned code, const Shape& shape, Access& access) const {
  if (code::is_vector(code)) {
    access.first = (code::is_agpr(code) ? reg::kAgpr : reg::kVgpr) + code::vector_number(code);
    if (vgpr_banks_ != 0) access.first += VgprBanks{vgpr_banks_}.offset(shape, access.field);
  } else if (code::is_scalar(code)) {
    if (code == code::null(*target_.processor)) return false;
    access.first = code == code::m0(*target_.processor) ? reg::kM0 : code;
  } else if (code == code::kVccIsZero || code == code::kExecIsZero) {
    access.first = code == code::kVccIsZero ? reg::kVcc : reg::kExec;
    access.count = target_.wave32 ? 1 : 2;
  } else if (code == code::kScc) {
    access.first = reg::kScc;
    access.count = 1;
  } else {
    return false;
  }
  return access.count != 0 && access.end() <= reg::kCount;
}

void AccessReader::append_operands(const Instruction& instruction, const Shape& shape,
                                   std::vector<Access>& accesses) const {
  for (const Operand& operand : shape.positional()) {
    Access access{.field = operand.field,
                  .reads = operand.is(OperandFlag::In),
                  .writes = operand.is(OperandFlag::Out),
                  .second = shape.is(Trait::DualY)};
    if (operand.kind == OperandKind::ImageAddress) {
      for (const VgprRange& range : read_image_address(target_, instruction, operand)) {
        access.first = reg::kVgpr + range.first;
        access.count = range.dwords;
        access.reads = true;
        accesses.push_back(access);
      }
    }
    if (operand.kind != OperandKind::Register) continue;
    const unsigned code = instruction.register_code(operand);
    if (operand.is(OperandFlag::OrOff) && !code::is_vector(code)) continue;
    access.count = operand_dwords(target_, instruction, operand);
    if (!place(code, shape, access)) continue;
    if (operand.is(OperandFlag::Half) && code::is_vector(code)) {
      access.halves = instruction.bits.test(operand.half_bit) ? kHighHalf : kLowHalf;
    }
    if (shape.is(Trait::UsesSdwa) && access.is(Field::Vdst)) {
      access.reads |= preserves_rest(instruction);
    }
    if (shape.is(Trait::Atomic) && access.reads && access.writes && access.count > 1 &&
        returns_half_its_data(instruction)) {
      accesses.push_back(
          {access.first, static_cast<uint8_t>(access.count / 2), access.field, false, true});
      access.writes = false;
    }
    accesses.push_back(access);
  }
}

void AccessReader::append_implicit(const Shape& shape, std::vector<Access>& accesses) const {
  for (unsigned left = shape.implicit_reads | shape.implicit_writes; left != 0; left &= left - 1) {
    const auto which = static_cast<ImplicitRegister>(std::countr_zero(left));
    const Access& registers = implicit_[static_cast<size_t>(which)];
    if (registers.first == reg::kNone) continue;
    Access& access = accesses.emplace_back(registers);
    access.reads = shape.reads(which);
    access.writes = shape.writes(which);
    access.second = shape.is(Trait::DualY);
  }
}

void AccessReader::append(const Instruction& instruction, std::vector<Access>& accesses) {
  for (const Form* form : {instruction.form, instruction.second}) {
    if (form == nullptr) break;
    append_operands(instruction, form->shape(), accesses);
    append_implicit(form->shape(), accesses);
  }
  if (instruction.form->opcode == Opcode::SSetVgprMsb) {
    vgpr_banks_ = static_cast<uint8_t>(instruction.get(Field::Simm16));
  }
}

}  // namespace wavesmith::analysis
