// Bits to Instruction.
#pragma once

#include "codec/instruction.h"
#include "isa/target.h"

namespace wavesmith {

/// Some bits name a literal where the encoding has no room for one. LLVM writes them for lit(0).
enum class MissingLiteral : uint8_t { Refuse, Allow };

/// Reads the instruction at the start of `code`. False if the target has none that begins so.
bool decode(const Target& target, ByteView code, Instruction& instruction,
            MissingLiteral missing = MissingLiteral::Refuse);

}  // namespace wavesmith
