// An instruction for each form of the tables, for the tests that walk them.
#pragma once

#include <random>
#include <vector>

#include "codec/image.h"
#include "codec/instruction.h"
#include "isa/named_value.h"

namespace wavesmith {

inline uint32_t plain_register(const Operand& operand, size_t index) {
  const auto number = static_cast<uint32_t>(index * (operand.is(OperandFlag::Low128) ? 8 : 32));
  if (operand.is(OperandFlag::V)) return code::kVgpr + number;
  if (operand.is(OperandFlag::A)) return code::kAgpr + number;
  return operand.is(OperandFlag::OnlyM0) ? code::kZero : 0;
}

inline void fill_plainly(const Target& target, const Form& form, Instruction& instruction) {
  const Shape& shape = form.shape();
  const Encoding& encoding = shape.encoding();
  InstructionBits& bits = instruction.bits;
  for (size_t i = 0; i < encoding.blank.size(); ++i) {
    bits.words[i] |= encoding.blank[i] | encoding.identity[i];
  }
  encoding.opcode.merge(bits, form.number);
  const auto give = [&](Field field, uint32_t value) {
    if (const Operand* operand = shape.find(field)) operand->bits.set(bits, value);
  };
  if (shape.is(Trait::ImageAccess)) give(Field::Dmask, low_mask(shape.find(Field::Vdata)->dwords));
  if (shape.is(Trait::ImageMsaa)) give(Field::Dim, find_named("2D_MSAA")->code);
  if (shape.is(Trait::WideDpp)) give(Field::DppCtrl, find_named("row_share")->code);
  for (size_t i = 0; i < shape.positional_count; ++i) {
    const Operand& operand = shape.positional()[i];
    if (operand.kind == OperandKind::Register && !operand.is(OperandFlag::OrOff) &&
        operand.bits.stored != 0 && operand.bits.get(bits) == operand.bits.flip) {
      // The second half of a dual instruction keeps to other banks.
      operand.bits.merge(bits, plain_register(operand, i) + (shape.is(Trait::DualY) ? 3 : 0));
    } else if (operand.kind == OperandKind::Constant) {
      store(bits.data() + shape.size, uint32_t{0x1234});
      instruction.size = shape.size + (operand.type == ValueType::F64 ? 8 : 4);
    } else if (operand.field == Field::Immediate) {
      operand.bits.set(bits, operand.bits.max() / 4);
    } else if (operand.kind == OperandKind::ImageAddress && shape.size == 8) {
      operand.bits.set(bits, image_address_dwords(target, instruction));
    }
  }
}

/// One simple instruction in each form that the target has.
inline std::vector<Instruction> specimens(const Target& target) {
  const auto partner_for = [&](const Shape& half) {
    for (const Form& form : find_mnemonic("v_dual_mov_b32")->forms()) {
      const Shape& shape = form.shape();
      if (is_available(form, target) && shape.size == half.size &&
          shape.is(Trait::DualY) != half.is(Trait::DualY)) {
        return &form;
      }
    }
    return static_cast<const Form*>(nullptr);
  };
  std::vector<Instruction> all;
  for (const Mnemonic& mnemonic : mnemonics()) {
    for (const Form& form : mnemonic.forms()) {
      const Shape& shape = form.shape();
      if (!is_available(form, target) || &form.name() != &mnemonic.text ||
          shape.is(Trait::NeverDecoded) || (shape.is(Trait::True16) && !target.true16)) {
        continue;
      }
      Instruction instruction{.form = &form, .size = shape.size};
      if (shape.is(Trait::DualX)) instruction.second = partner_for(shape);
      if (shape.is(Trait::DualY)) instruction = {partner_for(shape), &form, {}, shape.size};
      fill_plainly(target, *instruction.form, instruction);
      if (instruction.second != nullptr) fill_plainly(target, *instruction.second, instruction);
      all.push_back(instruction);
    }
  }
  return all;
}

/// The instruction with other registers, constants and literals, and now and then another modifier.
inline InstructionBits relative_of(const Instruction& instruction, std::mt19937& random) {
  static constexpr unsigned kCodes[] = {0,   1,   4,   101, 102, 104, 106, 107, 108, 124, 125,
                                        126, 127, 128, 193, 233, 235, 240, 248, 249, 250, 254,
                                        255, 255, 255, 256, 257, 384, 510, 511, 768};
  static constexpr uint32_t kLiterals[] = {1, 65, 0x3c00, 0x3f800000, 0x3ff00000, 0xfffffff0};
  InstructionBits bits = instruction.bits;
  store(bits.data() + instruction.shape().size, kLiterals[random() % std::size(kLiterals)]);
  for (const Operand& operand : instruction.shape().positional()) {
    if (random() % 2 == 0) operand.bits.set(bits, kCodes[random() % std::size(kCodes)]);
  }
  return bits;
}

/// Changes the numbers of its registers and integers, and its literal, but not what sort each is.
/// Small numbers are the likelier, so that operands are often the same or overlap.
inline void renumber(Instruction& instruction, std::mt19937& random) {
  const auto below = [&](uint32_t limit) { return random() % (random() % 2 == 0 ? 8 : limit); };
  for (const Operand& operand : instruction.shape().positional()) {
    if (operand.kind != OperandKind::Register) continue;
    const uint32_t old = operand.bits.get(instruction.bits);
    const uint32_t fresh = code::is_vector(old)       ? old - code::vector_number(old) + below(256)
                           : old < code::kCommonSgprs ? below(code::kCommonSgprs)
                           : code::is_inline_integer(old) ? code::kZero + random() % 81
                                                          : old;
    operand.bits.set(instruction.bits, fresh);
  }
  const auto literal = static_cast<uint32_t>(random() >> random() % 32);
  store(instruction.bits.data() + instruction.shape().size, random() % 2 == 0 ? literal : ~literal);
}

}  // namespace wavesmith
