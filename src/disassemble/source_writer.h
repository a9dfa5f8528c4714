// Writes the text of a source from its outline.
#pragma once

#include <string>

#include "disassemble/draft.h"
#include "disassemble/outline.h"

namespace wavesmith::disassemble {

/// The text is the same for any number of threads; 0 means one for each core.
Draft write_source(const Outline& outline, unsigned threads);

/// Lines that make the linker give each loaded section the address that it has.
std::string pinned_addresses(const Program& program);

}  // namespace wavesmith::disassemble
