// Writes the notes of a code object as the directives that give them.
#pragma once

#include "disassemble/statements.h"

namespace wavesmith::disassemble {

/// False, with nothing written, if the piece is not a .note section that directives append to. A
/// note that no directive gives exactly keeps its bytes.
bool write_notes(const Outline& outline, const Piece& piece, TextStream& out);

}  // namespace wavesmith::disassemble
