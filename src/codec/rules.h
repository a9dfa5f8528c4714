// The constraints between operands that no layout can state.
#pragma once

#include "codec/instruction.h"

namespace wavesmith {

struct Violation {
  const char* message = nullptr;
  const Operand* operand = nullptr;  ///< The one to point at, if any.

  explicit operator bool() const { return message != nullptr; }
};

/// The first rule that the instruction breaks.
Violation check_rules(const Target& target, const Instruction& instruction);

}  // namespace wavesmith
