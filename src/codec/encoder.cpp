#include "codec/encoder.h"

#include <algorithm>

#include "codec/constants.h"
#include "codec/image.h"
#include "codec/operand_size.h"

namespace wavesmith {
namespace {

using Flag = OperandFlag;
using Kind = Argument::Kind;

constexpr unsigned kLow128Limit = 128;

const ModifierArgument* find_argument(const Arguments& arguments, Field field) {
  const auto* found = std::ranges::find(arguments.modifiers, field, &ModifierArgument::field);
  return found == arguments.modifiers.end() ? nullptr : found;
}

[[gnu::always_inline]] inline void merge_encoding(const Form& form, InstructionBits& bits) {
  const Encoding& encoding = form.shape().encoding();
  bits.words[0] |= encoding.blank[0];
  bits.words[1] |= encoding.blank[1];
  encoding.opcode.merge(bits, form.number);
}

}  // namespace

ValueRange range_of(const Shape& shape, const Operand& operand) {
  const int64_t max = operand.bits.stored;
  if (operand.is(Flag::Signed)) return {-max / 2 - 1, max / 2};
  if (operand.is(Flag::EitherSign)) return {-max / 2 - 1, max};
  // A buffer's offset shares a signed field, but may not be negative.
  const bool is_offset = operand.field == Field::Offset || operand.field == Field::Immediate;
  return {0, is_offset && shape.is(Trait::Buffer) ? max / 2 : max};
}

Mismatch Encoder::encode(const Form& form, const Arguments& arguments) {
  instruction_ = {.form = &form, .size = form.shape().size};
  lost_bits_ = {};
  pending_ = {};
  has_op_sel_ = false;
  scalar_sources_ = 0;
  merge_encoding(form, instruction_.bits);
  return write_operands(form.shape(), arguments);
}

Mismatch Encoder::encode_second(const Form& form, const Arguments& arguments) {
  // The low bit of Y's result may be stored as the inverse of X's, and must leave that alone.
  const uint32_t first_result = instruction_.get(Field::Vdst);
  instruction_.second = &form;
  merge_encoding(form, instruction_.bits);
  if (const Mismatch mismatch = write_operands(form.shape(), arguments)) return mismatch;
  if (instruction_.get(Field::Vdst) == first_result) return {};
  return {Misfit::SharedBitConflict, form.shape().positional().data(),
          arguments.positional[0].where};
}

[[gnu::always_inline]] inline Mismatch Encoder::write_operands(const Shape& shape,
                                                               const Arguments& arguments) {
  const std::span<const Operand> operands = shape.positional();
  const size_t count = arguments.positional.size();
  if (count > operands.size()) {
    return {Misfit::TooManyOperands, nullptr, arguments.positional[operands.size()].where};
  }
  if (count < operands.size() && !operands[count].is(Flag::Optional)) {
    return {Misfit::TooFewOperands, &operands[count]};
  }
  // Modifiers go first, since the sizes of some operands depend on them.
  if (arguments.modifiers.size() != 0 || shape.is(Trait::HasRequired)) {
    if (const Mismatch mismatch = write_modifiers(shape, arguments)) return mismatch;
  }
  for (size_t i = 0; i < count; ++i) {
    const Argument& argument = operands[i].is(Flag::Repeats) ? repeated(operands[i], arguments, i)
                                                             : arguments.positional[i];
    const Misfit misfit = write_operand(operands[i], argument, arguments);
    if (misfit != Misfit::None) return {misfit, &operands[i], argument.where};
  }
  if (!shape.encoding().identifies(instruction_.bits)) return check_identity(shape, arguments);
  return shape.is(Trait::SharesBits, Trait::DualY) ? check_shared_bits(shape, arguments)
                                                   : Mismatch{};
}

const Argument& Encoder::repeated(const Operand& operand, const Arguments& arguments,
                                  size_t index) {
  const Argument& own = arguments.positional[index];
  const Argument& before = arguments.positional[index - 1];
  if (own.kind != Kind::Off && own.kind != Kind::Register) return own;
  if (own.kind == Kind::Register && own.value != before.value)
    lost_bits_ = {&operand, own.where, own.value};
  return before;
}

Mismatch Encoder::write_modifiers(const Shape& shape, const Arguments& arguments) {
  const std::span<const Operand> modifiers = shape.modifiers();
  uint32_t given = 0;
  for (const ModifierArgument& argument : arguments.modifiers) {
    const auto modifier = std::ranges::find(modifiers, argument.field, &Operand::field);
    if (modifier == modifiers.end()) return {Misfit::NoSuchModifier, nullptr, argument.where};
    const uint32_t bit = 1U << (modifier - modifiers.begin());
    if ((given & bit) != 0) return {Misfit::ModifierTwice, &*modifier, argument.where};
    if (given > bit) {
      const Operand& later = modifiers[std::bit_width(given) - 1];
      if (!later.is(Flag::AnyOrder) || !modifier->is(Flag::AnyOrder)) {
        return {Misfit::ModifierOrder, &later, argument.where};
      }
    }
    const Misfit misfit = write_modifier(*modifier, argument);
    if (misfit != Misfit::None) return {misfit, &*modifier, argument.where};
    given |= bit;
  }
  if (!shape.is(Trait::HasRequired)) return {};
  for (size_t i = 0; i < modifiers.size(); ++i) {
    if (modifiers[i].is(Flag::Required) && (given >> i & 1) == 0) {
      return {Misfit::ModifierMissing, &modifiers[i]};
    }
  }
  return {};
}

/// Finds the modifier, such as glc on an atomic, that is not as this form fixes it.
Mismatch Encoder::check_identity(const Shape& shape, const Arguments& arguments) const {
  const Encoding& encoding = shape.encoding();
  InstructionBits wrong;
  for (size_t i = 0; i < encoding.identity.size(); ++i) {
    wrong.words[i] =
        (instruction_.bits.words[i] ^ encoding.identity[i]) & encoding.identity_mask[i];
  }
  for (const Operand& modifier : shape.modifiers()) {
    if (modifier.bits.get(wrong) == modifier.bits.flip) continue;
    const ModifierArgument* argument = find_argument(arguments, modifier.field);
    if (argument == nullptr) return {Misfit::ModifierNeeded, &modifier};
    return {Misfit::ModifierConflict, &modifier, argument->where};
  }
  for (size_t i = 0; i < arguments.positional.size(); ++i) {
    const Operand& operand = shape.positional()[i];
    if (operand.bits.get(wrong) != operand.bits.flip)
      return {Misfit::NotNull, &operand, arguments.positional[i].where};
  }
  return {Misfit::ModifierConflict};
}

/// Where operands share a bit, as with one AGPR bit for two, each must read back as it was written.
Mismatch Encoder::check_shared_bits(const Shape& shape, const Arguments& arguments) const {
  for (size_t i = 0; i < arguments.positional.size(); ++i) {
    const Operand& operand = shape.positional()[i];
    const Argument& argument = arguments.positional[i];
    if (operand.kind == OperandKind::Register && argument.kind == Kind::Register &&
        !operand.is(Flag::Repeats) && instruction_.register_code(operand) != argument.code()) {
      return {Misfit::SharedBitConflict, &operand, argument.where};
    }
  }
  return {};
}

Misfit Encoder::write_modifier(const Operand& operand, const ModifierArgument& argument) {
  if (operand.names != NameGroup::None) {
    if (argument.name == nullptr) {
      if (!operand.is(Flag::Numeric)) return Misfit::UnknownChoice;
      return write_number(operand, argument.value, argument.where);
    }
    const NamedValue* choice = namesake_in(argument.name, operand.names, *target_.processor);
    if (choice == nullptr) return Misfit::UnknownChoice;
    return write_number(operand, choice->code, argument.where);
  }
  if (operand.kind == OperandKind::BitList) {
    has_op_sel_ = has_op_sel_ || (operand.field == Field::OpSel && argument.value != 0);
    operand.bits.set(instruction_.bits, argument.value);
    if (!operand.bits.holds(argument.value))
      lost_bits_ = {&operand, argument.where, argument.value};
    return Misfit::None;
  }
  return write_number(operand, argument.value, argument.where);
}

[[gnu::always_inline]] inline Misfit Encoder::write_operand(const Operand& operand,
                                                            const Argument& argument,
                                                            const Arguments& all) {
  if (operand.kind == OperandKind::Register) [[likely]] {
    return write_source(operand, argument);
  }
  if (argument.neg || argument.abs || argument.sext) return Misfit::OperandSign;
  switch (operand.kind) {
    case OperandKind::Off: return argument.kind == Kind::Off ? Misfit::None : Misfit::OperandClass;
    case OperandKind::Constant: return write_literal_operand(operand, argument);
    case OperandKind::ImageAddress: return write_address(operand, argument, all);
    default: break;
  }
  if (operand.kind == OperandKind::Branch && argument.kind == Kind::Pending) {
    pending_ = {&operand, &argument};
    return Misfit::None;
  }
  if (argument.kind == Kind::Pending) return Misfit::NotKnown;
  const bool is_number = argument.kind == Kind::Integer ||
                         (argument.kind == Kind::Real && operand.kind == OperandKind::Number);
  if (!is_number) return Misfit::OperandClass;
  return write_number(operand, argument.value, argument.where);
}

/// Sets the bits for neg, abs and sext; false if the operand lacks one that is asked for.
bool Encoder::write_signs(const Operand& operand, const Argument& argument) {
  // A constant is whole already, so LLVM lets sext() stand around one in any encoding.
  const bool sext = argument.sext && (operand.is(Flag::Sext) || argument.kind == Kind::Register ||
                                      !instruction_.shape().is(Trait::Valu));
  if ((argument.neg && !operand.is(Flag::Neg)) || (argument.abs && !operand.is(Flag::Abs)) ||
      (sext && !operand.is(Flag::Sext))) {
    return false;
  }
  if (argument.neg) instruction_.bits.set(operand.neg_bit);
  if (argument.abs) instruction_.bits.set(operand.abs_bit);
  if (sext) instruction_.bits.set(operand.sext_bit);
  return true;
}

[[gnu::always_inline]] inline Misfit Encoder::write_source(const Operand& operand,
                                                           const Argument& argument) {
  bool folds_signs = false;
  if ((argument.neg || argument.abs || argument.sext) && !write_signs(operand, argument)) {
    const Shape& shape = instruction_.shape();
    folds_signs = argument.kind != Kind::Register && is_float(operand.type) &&
                  shape.suffix == Suffix::E32 && !shape.is(Trait::Bare);
    if (!folds_signs) return Misfit::OperandSign;
  }
  switch (argument.kind) {
    case Kind::Register: return write_register(operand, argument);
    case Kind::List: return Misfit::OperandClass;
    case Kind::Off:
      if (!operand.is(Flag::OrOff)) return Misfit::OperandClass;
      return operand.size_rule == SizeRule::Fixed ||
                     operand_dwords(target_, instruction_, operand) == 0
                 ? Misfit::None
                 : Misfit::OperandSize;
    default: return write_constant(operand, argument, folds_signs);
  }
}

[[gnu::always_inline]] inline Misfit Encoder::write_register(const Operand& operand,
                                                             const Argument& argument) {
  const unsigned code = argument.code();
  if (code::is_vector(code)) return write_vector(operand, argument);
  if (!accepts_scalar(operand, code)) return Misfit::OperandClass;
  if (argument.half != Half::Whole) return Misfit::OperandHalf;
  const unsigned dwords = operand_dwords(target_, instruction_, operand);
  const bool suits_any =
      argument.dwords == Argument::kAnySize && (code::is_scalar(code) || dwords <= 2);
  if (argument.dwords != dwords && !suits_any) return Misfit::OperandSize;
  // A field with an implied AGPR bit still takes scalars, for which that bit means nothing.
  const unsigned stored = code | (operand.bits.flip & (code::kAgpr - code::kVgpr));
  if (!operand.bits.holds(stored)) return Misfit::OperandClass;
  operand.bits.merge(instruction_.bits, stored);
  scalar_sources_ += operand.is(Flag::Out) ? 0 : 1;
  return Misfit::None;
}

[[gnu::always_inline]] inline Misfit Encoder::write_vector(const Operand& operand,
                                                           const Argument& argument) {
  const unsigned code = argument.code();
  if (!operand.is(code::is_agpr(code) ? Flag::A : Flag::V)) return Misfit::OperandClass;
  if (argument.dwords != operand_dwords(target_, instruction_, operand)) return Misfit::OperandSize;
  if (argument.half != Half::Whole || operand.is(Flag::Half, Flag::Low128)) [[unlikely]] {
    if (operand.is(Flag::Half) != (argument.half != Half::Whole)) return Misfit::OperandHalf;
    if (operand.is(Flag::Low128) && code::vector_number(code) >= kLow128Limit) {
      return Misfit::OperandClass;
    }
    const bool is_high = argument.half == Half::High;
    if (operand.is(Flag::Half) && has_op_sel_ &&
        is_high != instruction_.bits.test(operand.half_bit)) {
      return Misfit::ModifierConflict;
    }
    if (is_high) instruction_.bits.set(operand.half_bit);
  }
  if (code % 2 != 0 && argument.dwords > 1 && target_.has(Feature::AlignedVgprs) &&
      !operand.is(Flag::Unaligned)) {
    return Misfit::Misaligned;
  }
  operand.bits.merge(instruction_.bits, code);
  return Misfit::None;
}

[[gnu::always_inline]] inline bool Encoder::accepts_scalar(const Operand& operand,
                                                           unsigned code) const {
  const Processor& processor = *target_.processor;
  if (code < processor.sgprs) return operand.is(Flag::S) && !operand.is(Flag::OnlyM0);
  if (code == code::kLdsDirect) {
    return operand.is(Flag::LdsDirect) && operand.dwords == 1 &&
           !instruction_.shape().is(Trait::UsesSdwa);
  }
  if (operand.is(Flag::OnlyM0)) return code == code::m0(processor);
  if (code == code::null(processor)) {
    return operand.is(Flag::S, Flag::OrNull) && !operand.is(Flag::NoNull);
  }
  if (!operand.is(Flag::S)) return false;
  if (code == code::m0(processor)) return !operand.is(Flag::NoM0);
  return !operand.is(Flag::NoExec) || (code != code::kExec && code != code::kExec + 1);
}

Misfit Encoder::write_constant(const Operand& operand, const Argument& argument, bool folds_signs) {
  if (!operand.is(Flag::Inline, Flag::Literal)) return Misfit::OperandClass;
  ConstantRules rules(instruction_.shape(), operand);
  rules.folds_signs = folds_signs;
  if (argument.kind == Kind::Pending) return write_pending(operand, argument, rules);
  const auto constant = encode_constant(*target_.processor, rules, argument);
  if (!constant) return Misfit::OutOfRange;
  operand.bits.merge(instruction_.bits, constant->code);
  if (code::is_inline(constant->code)) return Misfit::None;
  if (!operand.is(Flag::Literal)) return drop_literal(operand, argument, rules);
  if (constant->loses_bits) lost_bits_ = {&operand, argument.where, argument.value};
  return append_literal(constant->literal, constant->code == code::kLiteral64 ? 8 : 4);
}

Misfit Encoder::write_pending(const Operand& operand, const Argument& argument,
                              const ConstantRules& rules) {
  const bool is_long = bits_of(operand.type) == 64;
  const bool may_be_long =
      operand.type == ValueType::I64 && target_.has(Feature::Gfx12_5) && rules.has_room;
  if (!operand.is(Flag::Literal) || rules.folds_signs || (is_long && !may_be_long)) {
    return Misfit::NotKnown;
  }
  operand.bits.merge(instruction_.bits, is_long ? code::kLiteral64 : code::kLiteral);
  return append_pending(operand, argument, is_long ? 8 : 4);
}

/// Before gfx10, LLVM takes lit(1) as a source of VOP3, and then has nowhere to put the literal.
Misfit Encoder::drop_literal(const Operand& operand, Argument argument,
                             const ConstantRules& rules) {
  argument.forced = ForcedLiteral::No;
  const auto unforced = encode_constant(*target_.processor, rules, argument);
  if (!unforced || !code::is_inline(unforced->code) || argument.kind != Kind::Integer ||
      instruction_.shape().suffix != Suffix::E64 || target_.has(Feature::Gfx10)) {
    return Misfit::OperandClass;
  }
  lost_bits_ = {&operand, argument.where, argument.value};
  ++scalar_sources_;
  return Misfit::None;
}

Misfit Encoder::write_literal_operand(const Operand& operand, const Argument& argument) {
  const unsigned bytes = bits_of(operand.type) == 64 ? 8 : 4;
  if (argument.kind == Kind::Pending) return append_pending(operand, argument, bytes);
  if (argument.kind != Kind::Integer && argument.kind != Kind::Real) return Misfit::OperandClass;
  const auto value = static_cast<uint64_t>(argument.value);
  if (operand.is(Flag::Truncates)) {
    if (!fits(argument.value, 32)) lost_bits_ = {&operand, argument.where, argument.value};
    return append_literal(value & low_mask(32), bytes);
  }
  if (bytes == 8) {
    const bool is_high_half = argument.kind == Kind::Integer && fits(argument.value, 32) &&
                              argument.forced != ForcedLiteral::Lit64;
    return append_literal(is_high_half ? value << 32 : value, bytes);
  }
  const auto constant =
      encode_constant(*target_.processor, {instruction_.shape(), operand}, argument);
  if (!constant) return Misfit::OutOfRange;
  // Unlike a source, a negative 16-bit constant keeps its sign through the whole word.
  return append_literal(argument.kind == Kind::Integer ? value & low_mask(32) : constant->literal,
                        bytes);
}

Misfit Encoder::write_number(const Operand& operand, int64_t value, const char* where) {
  const ValueRange range = range_of(instruction_.shape(), operand);
  if (value < range.least || value > range.greatest) [[unlikely]] {
    // LLVM reads a buffer's offset as 16 bits, whatever the field has.
    const bool is_refused = operand.field == Field::Offset && !fits_unsigned(value, 16);
    if (!operand.is(Flag::Truncates) || is_refused) return Misfit::OutOfRange;
    lost_bits_ = {&operand, where, value};
  }
  operand.bits.set(instruction_.bits, static_cast<uint32_t>(value));
  return Misfit::None;
}

Misfit Encoder::write_address(const Operand& operand, const Argument& argument,
                              const Arguments& all) {
  const std::span<const Argument> parts =
      argument.kind == Kind::List ? std::span<const Argument>(all.list) : std::span(&argument, 1);
  ImageAddress address;
  for (const Argument& part : parts) {
    if (part.kind != Kind::Register || !code::is_vgpr(part.code()) || part.half != Half::Whole) {
      return Misfit::OperandClass;
    }
    if (part.code() % 2 != 0 && part.dwords > 1 && target_.has(Feature::AlignedVgprs)) {
      return Misfit::Misaligned;
    }
    address.add() = {static_cast<uint8_t>(code::vector_number(part.code())), part.dwords};
  }
  return write_image_address(target_, address, operand, instruction_) ? Misfit::None
                                                                      : Misfit::OperandSize;
}

/// An instruction has one literal, which any number of its operands may share.
Misfit Encoder::append_literal(uint64_t literal, unsigned bytes) {
  const unsigned start = instruction_.shape().size;
  ++scalar_sources_;
  if (instruction_.size > start) {
    const bool is_same = pending_.operand == nullptr && instruction_.literal() == literal &&
                         instruction_.size == start + bytes;
    return is_same ? Misfit::None : Misfit::SecondLiteral;
  }
  store(instruction_.bits.data() + start, literal);
  instruction_.size = start + bytes;
  return Misfit::None;
}

Misfit Encoder::append_pending(const Operand& operand, const Argument& argument, unsigned bytes) {
  if (instruction_.size > instruction_.shape().size) return Misfit::SecondLiteral;
  instruction_.size += bytes;
  ++scalar_sources_;
  pending_ = {&operand, &argument};
  return Misfit::None;
}

}  // namespace wavesmith
