// Merges the hazards that have the same cause into one finding.
#pragma once

#include "check/check.h"

namespace wavesmith::check {

/// The victims of one trigger share a cause. So do all the places where a function omits the same
/// LLVM-only padding, since its author followed AMD's guide. The first place is kept, with a count
/// of the rest. Standard::Llvm and Options::lists_every_place turn merging off.
void fold_repeats(std::vector<Fault>& faults, const Options& options);

}  // namespace wavesmith::check
