// Lines up two versions of a function, and prints where they part.
#pragma once

#include <span>
#include <string>

#include "disassemble/function_text.h"

namespace wavesmith::inspect {

/// The lines that were removed and added, with some around them; empty if there are none. A branch
/// counts as changed only if it leads to another instruction.
std::string diff_lines(std::span<const disassemble::TextLine> before,
                       std::span<const disassemble::TextLine> after);

}  // namespace wavesmith::inspect
