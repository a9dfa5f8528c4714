// Bits to Instruction.
#pragma once

#include "codec/instruction.h"
#include "isa/target.h"

namespace wavesmith {

/// Reads the instruction at the start of `code`. False if the target has none that begins so.
bool decode(const Target& target, ByteView code, Instruction& instruction);

}  // namespace wavesmith
