// A named register and its allocated number, for listings and messages.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/registers.h"

namespace wavesmith::lower {

/// One operand: a name, or a part of one.
struct PlacedName {
  /// Such as "tile[2:3]".
  std::string text() const;

  analysis::Register first() const { return start + offset; }

  std::string name;
  analysis::Register start = 0;  ///< The first register of the whole name.
  unsigned size = 1;             ///< The size of the whole name.
  unsigned offset = 0;           ///< Where the operand starts within the name.
  unsigned count = 1;

  bool operator==(const PlacedName&) const = default;
};

using PlacedNames = std::vector<PlacedName>;

/// Such as "x = v1, tile[0:1] = v[4:5]".
std::string describe_places(const Processor& processor, std::span<const PlacedName> names);

/// The name of these registers, from the first of `names` that contains them; empty if none does.
std::string name_for(std::span<const PlacedName> names, analysis::Register first, unsigned count);

/// Puts the name before each register that a message mentions: "v1 is read" becomes "x (v1) is
/// read".
std::string with_names(std::string_view message, std::span<const PlacedName> names);

}  // namespace wavesmith::lower
