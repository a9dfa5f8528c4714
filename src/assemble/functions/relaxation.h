// --relax-branches: finds the branches that cannot reach their labels, and has them made long.
#pragma once

#include <deque>

#include "assemble/functions/image.h"

namespace wavesmith::assemble::functions {

/// The SGPRs that plain code may use without more being allocated; nothing if there is no limit.
/// Zero stands for those up to the highest that it names.
using SgprLimit = std::function<std::optional<unsigned>(const CodeRange&)>;

/// Plain code that has such a branch becomes a routine too, and is added to `plain`.
void relax_branches(Assembler& assembler, Recording& recording, const SgprLimit& limit,
                    lower::Context& context, std::deque<lower::Routine>& plain);

}  // namespace wavesmith::assemble::functions
