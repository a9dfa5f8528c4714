// The analyses that need nothing but a function's instructions.
#pragma once

#include <span>

#include "analysis/finding.h"

namespace wavesmith::check {

struct Pass {
  void (*run)(const analysis::Function&, analysis::Findings&);
  std::vector<std::string_view> (*rules)();  ///< Every name that its findings can have.
};

/// In the order in which `--fix` applies their remedies: an inserted wait also counts as a wait
/// state, so waits come first.
std::span<const Pass> passes();

}  // namespace wavesmith::check
