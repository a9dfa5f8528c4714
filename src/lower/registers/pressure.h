// Register pressure at each program point, and the list of live registers for an error message.
#pragma once

#include "lower/registers/ranges.h"

namespace wavesmith::lower {

/// Indexed by program point. Includes the numbered registers.
std::vector<unsigned> find_pressure(const Routine& routine, const LiveRanges& ranges,
                                    RegisterFile file);

/// Such as "tile[0:15], x, v0", with the widest first.
std::string list_live(const Routine& routine, const LiveRanges& ranges,
                      std::span<const RegisterFile> files, ProgramPoint point);

/// Extends live ranges a little past their last use where immediate reuse would cost a nop, as long
/// as that does not raise the peak of `pressure`.
LiveIntervals find_hazard_margins(const Routine& routine, const Uses& uses,
                                  const LiveRanges& ranges, RegisterFile file,
                                  std::vector<unsigned> pressure);

}  // namespace wavesmith::lower
