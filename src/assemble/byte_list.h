// Disassembles text that lists bytes, as `llvm-mc -disassemble` reads it: numbers between blanks or
// commas, with `#` comments. Bytes in square brackets are decoded apart from all others.
#pragma once

#include "assemble/assemble.h"

namespace wavesmith::assemble {

/// `hexadecimal` reads pairs of digits with no prefix, such as "000081bf". Fills Result::text.
Result disassemble_byte_list(const InputFile& list, const Options& options, bool hexadecimal);

}  // namespace wavesmith::assemble
