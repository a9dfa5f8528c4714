// Code with its addresses and words, laid out as `llvm-objdump -d` lays it out.
#pragma once

#include "disassemble/common.h"
#include "disassemble/text_stream.h"

namespace wavesmith::disassemble {

/// `title` names the file in the first line. The text is the same for any number of threads.
void write_listing(const Program& program, std::string_view title, const SymbolFilter& wanted,
                   const Sink& sink, unsigned threads = 1);

}  // namespace wavesmith::disassemble
