// The directives for debug information. Until a source uses one, they watch nothing.
#pragma once

#include "support/file.h"

namespace wavesmith::assemble {

class Assembler;

/// .cfi_*
void install_frame_directives(Assembler& assembler);

/// .file, .loc and .loc_label, and -g for `source`, which must outlive the assembler.
void install_line_directives(Assembler& assembler, const InputFile& source);

}  // namespace wavesmith::assemble
