// The encoder's modifiers: their order, their values, and those that a form insists on.
#include <algorithm>
#include <bit>

#include "codec/encoder.h"

namespace wavesmith {
namespace {

using Flag = OperandFlag;

const ModifierArgument* find_argument(const Arguments& arguments, Field field) {
  const auto* found = std::ranges::find(arguments.modifiers, field, &ModifierArgument::field);
  return found == arguments.modifiers.end() ? nullptr : found;
}

}  // namespace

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

}  // namespace wavesmith
