// The data and address operands of image instructions, whose sizes follow from their modifiers.
#pragma once

#include <array>

#include "codec/arguments.h"
#include "codec/instruction.h"

namespace wavesmith {

struct VgprRange {
  uint8_t first;
  uint8_t dwords;
};

/// One range, or a list of them.
using ImageAddress = SmallList<VgprRange, kMaxImageAddresses>;

unsigned image_data_dwords(const Target& target, const Instruction& instruction);

/// Empty if the instruction is too short for the address that its modifiers call for. Before gfx10
/// the size is not encoded, and this is the least that the opcode allows.
ImageAddress read_image_address(const Target& target, const Instruction& instruction,
                                const Operand& operand);

/// Writes the address, after the modifiers; false if its sizes are not those that they call for.
bool write_image_address(const Target& target, const ImageAddress& address, const Operand& operand,
                         Instruction& instruction);

/// How many registers the modifiers call for in all.
unsigned image_address_dwords(const Target& target, const Instruction& instruction);

}  // namespace wavesmith
