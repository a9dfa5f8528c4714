// Two hardware bugs in which a scalar value stays stale until something refreshes it.
#pragma once

#include "analysis/function.h"
#include "codec/build.h"

namespace wavesmith::analysis::hazard {

struct StaleRead {
  Index reader;
  Index cause;
  Instructions remedy;  ///< To insert before the reader.
};

/// Branches on vccz where it may not match vcc. Before gfx10 a write to half of vcc does not update
/// vccz, and before gfx8 a scalar load may corrupt it.
std::vector<StaleRead> find_stale_vccz(const Function& function);

/// On gfx12.5, reads of the scratch base that wrongly get a value just written to s102 or s103.
std::vector<StaleRead> find_stale_scratch_base(const Function& function);

}  // namespace wavesmith::analysis::hazard
