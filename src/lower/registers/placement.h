// Finds a place in one register file for each tuple.
#pragma once

#include <optional>

#include "lower/registers/constraints.h"
#include "lower/registers/ranges.h"

namespace wavesmith::lower {

/// The registers of one file that names may have.
struct Room {
  RegisterFile file;
  unsigned count = 0;    ///< From the first.
  RegisterSet reserved;  ///< Never given.
  RegisterSet costly;    ///< Given only if no other serves, since the function must save them.

  /// No placement is sought beyond one that needs this many.
  unsigned enough = 0;
  bool is_optional = false;  ///< There is an assignment already, so the search is brief.
};

struct Assignment {
  std::vector<std::pair<Index, Register>> places;  ///< For each tuple of the file that is used.
  unsigned count = 0;                              ///< One past the highest register given.

  /// The first tuple for which there was no place, if any. The rest then means nothing.
  Index homeless = kNoIndex;

  bool is_complete() const { return homeless == kNoIndex; }
};

/// The assignment with the fewest registers that a bounded search finds.
Assignment place_tuples(const Names& names, const LiveRanges& ranges,
                        const Constraints& constraints, const Room& room);

}  // namespace wavesmith::lower
