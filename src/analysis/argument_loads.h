// Finds a kernel's loads from its kernarg segment. The low half of the kernarg pointer is tracked
// through scalar copies and additions of constants.
#pragma once

#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

struct ArgumentLoad {
  Index step = 0;
  int64_t offset = 0;  ///< From the start of the segment. A lower bound if a VGPR is added.
  unsigned bytes = 0;
};

/// `pointer` is the SGPR that holds the low half of the kernarg pointer on entry.
std::vector<ArgumentLoad> find_argument_loads(const Function& kernel, Register pointer);

/// The constant in a memory access's Offset and Immediate fields, in bytes.
int64_t constant_offset(const Target& target, const DecodedInstruction& step);

}  // namespace wavesmith::analysis
