// Every rule of `check`, grouped into sets. Each set is one file of this folder.
#pragma once

#include <span>

#include "check/options.h"
#include "check/rules/finding.h"
#include "program/program.h"

namespace wavesmith::check {

/// The function that a rule set checks, with its program and the options.
struct Subject {
  const program::Program& program;
  const program::Routine& routine;
  const analysis::Function& function;
  const Options& options;
};

struct RuleSet {
  std::vector<std::string_view> (*names)();  ///< The names of its rules.

  /// Null for a set that needs the whole program, which check.cpp calls directly.
  void (*check)(const Subject&, Findings&) = nullptr;
};

/// In the order in which `--fix` applies their remedies: an inserted wait also counts as a wait
/// state, so waits come first.
std::span<const RuleSet> rule_sets();

}  // namespace wavesmith::check
