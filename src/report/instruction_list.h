// The instructions of a code object as JSON, with the registers that each reads and writes.
#pragma once

#include "object/container/walk.h"
#include "runner/source_lines.h"

namespace wavesmith::report {

/// Appends an object for each instruction of the wanted functions to a list, with a comma between
/// two. With a source, each has its line and its registers' names. Throws Error.
void list_instructions(const container::Member& member, const container::Selection& selection,
                       const runner::Source* source, uint64_t max_code_size, std::string& list);

}  // namespace wavesmith::report
