// Numbers as sources: the inline constants, and literals for the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "codec/arguments.h"
#include "isa/register_code.h"

namespace wavesmith {

struct Constant {
  unsigned code = code::kLiteral;  ///< An inline constant, or one of the literals.
  uint64_t literal = 0;
  bool loses_bits = false;
};

constexpr unsigned bits_of(ValueType type) {
  using enum ValueType;
  return type == I64 || type == F64 ? 64 : type == I16 || type == F16 || type == Bf16 ? 16 : 32;
}

constexpr bool is_float(ValueType type) {
  using enum ValueType;
  return type == F16 || type == Bf16 || type == F32 || type == F64;
}

constexpr bool is_inline_integer(int64_t value) { return value >= -16 && value <= 64; }

constexpr unsigned inline_integer_code(int64_t value) {
  return static_cast<unsigned>(value >= 0 ? code::kZero + value : code::kMinusOne - 1 - value);
}

constexpr int inline_integer_value(unsigned its_code) {
  const int number = static_cast<int>(its_code);
  return its_code < code::kMinusOne ? number - int{code::kZero} : int{code::kMinusOne} - 1 - number;
}

std::string_view inline_float_text(unsigned code, ValueType type);

/// The bits that an inline constant supplies to an operand of this type.
uint64_t inline_constant_bits(unsigned code, ValueType type);

/// The inline constant that supplies these bits, if there is one.
std::optional<unsigned> inline_code(const Processor& processor, ValueType type, uint64_t bits);

/// True if an inline constant supplies what this 32-bit literal does, or would as the high half of
/// a double.
bool could_be_inline(const Processor& processor, ValueType type, uint32_t literal);

struct ConstantRules {
  ConstantRules(const Shape& shape, const Operand& operand)
      : type(operand.type),
        may_inline(operand.is(OperandFlag::Inline)),
        has_room(shape.size == 4) {}

  ValueType type;
  bool may_inline;
  bool has_room;  ///< For a 64-bit literal.
  bool folds_signs =
      false;  ///< The encoding has no bits for neg and abs, so they change the value.
};

/// Encodes an Integer or Real argument; nothing if the type cannot hold it.
std::optional<Constant> encode_constant(const Processor& processor, const ConstantRules& rules,
                                        const Argument& argument);

}  // namespace wavesmith
