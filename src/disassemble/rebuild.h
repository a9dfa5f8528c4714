// Assembles a source again, and compares the result with the file that it came from.
#pragma once

#include <string>

#include "disassemble/common.h"
#include "disassemble/draft.h"
#include "link/hints.h"

namespace wavesmith::disassemble {

/// What `as` needs after -mattr. Empty, unless bare code was read in a spelling other than the
/// processor's own, which no directive states.
std::string_view features_to_rebuild(const Program& program);

struct Proof {
  std::optional<std::string> fault;  ///< As below.

  /// What the source is to end with: the fewest that give the file byte for byte, if any do.
  link::Hints hints;
};

/// For a source that has no hints yet, with these lines after it.
Proof prove(const Program& original, const Draft& draft, const std::string& ending);

/// The first way in which the rebuilt file differs in its header, loaded sections, relocations or
/// global symbols; nothing if it does not.
std::optional<std::string> find_rebuild_fault(const Program& original, std::string_view source);

}  // namespace wavesmith::disassemble
