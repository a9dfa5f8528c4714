// The instructions that fix a hazard.
#pragma once

#include "analysis/hazards/rules.h"
#include "codec/build.h"

namespace wavesmith::analysis::hazard {

/// The kinds of the instruction that a remedy inserts.
Kinds kinds_of(Remedy remedy);

/// `missing` is the distance that padding has to make up.
Instructions instructions_for(const Target& target, Remedy remedy, unsigned missing);

}  // namespace wavesmith::analysis::hazard
