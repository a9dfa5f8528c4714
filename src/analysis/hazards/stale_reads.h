// Two hardware bugs in which a scalar value lags behind until something refreshes it.
#pragma once

#include "analysis/function.h"
#include "codec/build.h"

namespace wavesmith::analysis::hazard {

struct StaleRead {
  Index reader;
  Index cause;
  Instructions remedy;  ///< To insert before the reader.
};

/// Branches on vccz where it may not tell what vcc holds. Before gfx10 a write of half of vcc does
/// not update it, and before gfx8 a scalar load may corrupt it.
std::vector<StaleRead> find_stale_vccz(const Function& function);

/// On gfx12.5, reads of the scratch base that get what was just written to s102 or s103.
std::vector<StaleRead> find_stale_scratch_base(const Function& function);

}  // namespace wavesmith::analysis::hazard
