// The constraints between operands that no layout can state.
#pragma once

#include "codec/arguments.h"
#include "codec/instruction.h"

namespace wavesmith {

struct Violation {
  const char* message = nullptr;
  const Operand* operand = nullptr;  ///< The one to point at, if any.

  explicit operator bool() const { return message != nullptr; }
};

/// Two operands of a dual instruction whose VGPRs must differ in number modulo `banks`.
struct BankedPair {
  const Operand* x;
  const Operand* y;
  unsigned banks;
  const char* message;
};

SmallList<BankedPair, 3> banked_pairs(const Target& target, const Instruction& instruction);

/// False if `check_rules` passes every such instruction of this shape.
bool may_break_rules(const Shape& shape, unsigned most_scalar_sources);

/// The first rule that the instruction breaks. A caller that has counted its scalar registers and
/// literals can spare most instructions the test of the constant bus.
Violation check_rules(const Target& target, const Instruction& instruction,
                      unsigned most_scalar_sources = UINT8_MAX);

}  // namespace wavesmith
