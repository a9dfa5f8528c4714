// Finds pairs of instructions that the hardware does not interlock, and that are too close together
// on some path. The rules are the table in rules.cpp.
#pragma once

#include <functional>

#include "analysis/hazards/roles.h"

namespace wavesmith::analysis::hazard {

/// A trigger and a victim that are too close.
struct Hazard {
  unsigned missing() const { return needed - elapsed; }

  /// The registers that both access. The count is zero if the rule involves no register.
  Access subject() const;

  const Rule* rule;
  Index trigger;
  Index victim;
  Access unsafe;     ///< The trigger's registers.
  Access touched;    ///< The victim's operand that overlaps them.
  unsigned elapsed;  ///< These two are in the rule's unit.
  unsigned needed;
  Index shortened_nop;  ///< With Policy::lengths, the last shortened s_nop between the two.
};

/// Which rules a search follows, and how it counts.
struct Policy {
  Evidence firmest = Evidence::Documented;
  Evidence weakest = Evidence::Reported;
  std::function<bool(std::string_view rule)> skips;

  /// llc counts an MFMA as one wait state even where it must wait for the one before.
  bool counts_stalls = false;

  /// Hazards from another search, whose remedies are assumed to be in place.
  std::span<const Hazard> mended;

  /// If not empty, overrides the wait states of each instruction. Only hazards that span a
  /// shortened s_nop are then found.
  std::span<const uint8_t> lengths;
};

/// Sorted by victim. After each hazard, the search continues as if its remedy were in place.
std::vector<Hazard> find_hazards(const Roles& roles, const Policy& policy = {});

}  // namespace wavesmith::analysis::hazard
