// How many registers an operand fills, where that depends on the rest of the instruction.
#pragma once

#include "codec/instruction.h"

namespace wavesmith {

unsigned variable_dwords(const Target& target, const Instruction& instruction,
                         const Operand& operand);

/// Zero for an address that is "off".
inline unsigned operand_dwords(const Target& target, const Instruction& instruction,
                               const Operand& operand) {
  if (operand.size_rule == SizeRule::Fixed) return operand.dwords;
  if (operand.size_rule == SizeRule::LaneMask) return target.wave32 ? 1 : 2;
  return variable_dwords(target, instruction, operand);
}

}  // namespace wavesmith
