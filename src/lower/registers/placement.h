// Assigns each tuple a position in one register file.
#pragma once

#include <optional>

#include "lower/registers/constraints.h"
#include "lower/registers/ranges.h"

namespace wavesmith::lower {

/// The registers of one file that the allocator may use, and how hard it searches.
struct RegisterBudget {
  RegisterFile file;
  unsigned count = 0;    ///< Counted from the file's first register.
  RegisterSet reserved;  ///< Never assigned.
  RegisterSet costly;    ///< Callee-saved, so assigned only if nothing else fits.

  /// The search stops at an assignment that needs no more registers than this.
  unsigned enough = 0;
  bool is_optional = false;  ///< There is an assignment already, so the search is brief.
};

struct Assignment {
  std::vector<std::pair<Index, Register>> places;  ///< For each tuple of the file that is used.
  unsigned count = 0;                              ///< One past the highest register assigned.

  /// The first tuple that did not fit, if any. The other fields are then invalid.
  Index unplaced = kNoIndex;

  bool is_complete() const { return unplaced == kNoIndex; }
};

/// The assignment with the fewest registers that a bounded search finds.
Assignment place_tuples(const Names& names, const LiveRanges& ranges,
                        const Constraints& constraints, const RegisterBudget& budget);

}  // namespace wavesmith::lower
