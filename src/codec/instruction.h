// One machine instruction: its bits, and the form that says what they mean. Operands are not
// copied out: they are read from the bits when asked for.
#pragma once

#include <cstdint>
#include <type_traits>

#include "isa/form.h"
#include "isa/register_code.h"
#include "isa/target.h"
#include "support/bytes.h"

namespace wavesmith {

inline constexpr size_t kMaxInstructionBytes = 20;

struct Instruction {
  const Form* form = nullptr;
  const Form* second = nullptr;  ///< The Y half of a dual instruction, over the same bits.
  InstructionBits bits;
  uint8_t size = 0;

  ByteView bytes() const { return {bits.data(), size}; }
  const Shape& shape() const { return form->shape(); }

  /// The value of a field, or zero if this form has none.
  uint32_t get(Field field) const {
    const Operand* operand = shape().find(field);
    return operand == nullptr ? 0 : operand->bits.get(bits);
  }

  /// The bytes that follow the fixed part; zero if there are none.
  uint64_t literal() const { return load<uint64_t>(bits.data() + shape().size); }

  /// What a register operand holds, as isa/register_code.h numbers it.
  unsigned register_code(const Operand& operand) const {
    constexpr unsigned kHalfBit = 128;
    const unsigned raw = operand.bits.get(bits);
    if ((raw & code::kVgpr) == 0) return raw % code::kVgpr;  // The AGPR bit is for vectors alone.
    return operand.is(OperandFlag::Half) && operand.is(OperandFlag::Low128) ? raw & ~kHalfBit : raw;
  }
};

static_assert(std::is_trivially_copyable_v<Instruction> && sizeof(Instruction) <= 64);

/// False if the form needs another wave size or true16 mode, or another processor.
inline bool is_available(const Form& form, const Target& target) {
  const Shape& shape = form.shape();
  return form.is_on(*target.processor) && (target.wave32 || !shape.is(Trait::OnlyWave32)) &&
         (target.true16 || !shape.is(Trait::True16) || shape.is(Trait::HalvesInAnyMode));
}

}  // namespace wavesmith
