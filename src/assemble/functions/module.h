// What happens to the recorded code after the last line: it is lowered, relaxed, emitted and
// measured.
#pragma once

#include <deque>

#include "assemble/functions/resources.h"

namespace wavesmith::assemble::functions {

struct Module {
  std::vector<lower::Routine> functions;
  std::deque<lower::Routine> plain;  ///< Code outside them that has long jumps.
  SourceResources resources;
  lower::KernelPlans kernels;
};

/// `states_counts` is true if some descriptor or metadata says how many registers there are.
void lower_module(Assembler& assembler, Recording& recording,
                  const lower::ModuleDeclarations& stated, bool states_counts, Module& module);

}  // namespace wavesmith::assemble::functions
