// Makes an instruction from its opcode and operands, for code that no source spells out.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "codec/arguments.h"
#include "codec/instruction.h"

namespace wavesmith {

using Instructions = std::vector<Instruction>;

constexpr Argument number_argument(int64_t value) {
  return {.kind = Argument::Kind::Integer, .value = value};
}

constexpr Argument register_argument(unsigned code, unsigned dwords = 1) {
  return {.kind = Argument::Kind::Register, .dwords = static_cast<uint8_t>(dwords), .value = code};
}

constexpr Argument null_argument(const Processor& processor) {
  return register_argument(code::null(processor), Argument::kAnySize);
}

inline constexpr Argument kOffArgument{.kind = Argument::Kind::Off};

/// The forms of a row on this target, in the order in which an assembler prefers them.
std::vector<const Form*> forms_of(const Target& target, Opcode opcode);

/// In the first form that takes the arguments. Throws Error if none does, or if they break a rule.
Instruction build(const Target& target, Opcode opcode,
                  std::initializer_list<Argument> operands = {},
                  std::span<const ModifierArgument> modifiers = {});

/// For the many scalar instructions whose one operand is a 16-bit immediate.
inline Instruction build(const Target& target, Opcode opcode, unsigned immediate) {
  return build(target, opcode, {number_argument(immediate)});
}

}  // namespace wavesmith
