// How many registers are live at each moment, and the error for too many.
#pragma once

#include "lower/registers/ranges.h"

namespace wavesmith::lower {

/// By moment, with the numbered registers.
std::vector<unsigned> find_pressure(const Routine& routine, const LiveRanges& ranges,
                                    RegisterFile file);

/// Such as "tile[0:15], x, v0", with the widest first.
std::string list_live(const Routine& routine, const LiveRanges& ranges,
                      std::span<const RegisterFile> files, Moment moment);

/// Keeps registers occupied a little beyond their last use where taking them at once would cost a
/// nop, as long as that does not raise the peak of `pressure`.
Occupations find_hazard_margins(const Routine& routine, const Uses& uses, const LiveRanges& ranges,
                                RegisterFile file, std::vector<unsigned> pressure);

}  // namespace wavesmith::lower
