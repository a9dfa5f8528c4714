// How the operands and modifiers of a form are written, and what each takes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codec/instruction.h"

namespace wavesmith::help {

struct OperandHelp {
  std::string_view name;
  std::string_view access;  ///< "read", "write" or "read, write"; empty if it is no register.
  std::string type;
  unsigned registers = 0;  ///< Zero if it is no register, or if modifiers decide.
  std::string takes;

  bool operator==(const OperandHelp&) const = default;
};

struct ModifierHelp {
  std::string_view name;
  std::string syntax;  ///< Such as "offset:N".
  std::string meaning;

  bool operator==(const ModifierHelp&) const = default;
};

/// An instruction of this form, with a register in each operand that takes one.
Instruction sample_of(const Form& form);

OperandHelp describe_operand(const Target& target, const Form& form, const Operand& operand);
ModifierHelp describe_modifier(const Target& target, const Shape& shape, const Operand& modifier);

/// What a modifier does, in any instruction.
std::string_view modifier_meaning(Field field);

/// The names that may be written in or for this operand, such as those of counters.
std::vector<std::string_view> names_taken(const Processor& processor, const Operand& operand);

}  // namespace wavesmith::help
