// Every rule of `check`, grouped into sets. Each set is one file of this folder.
#pragma once

#include <span>

#include "check/options.h"
#include "check/rules/finding.h"
#include "program/program.h"

namespace wavesmith::check {

/// The function that a rule set checks, with its program and the options.
struct CheckedFunction {
  const program::Program& program;
  const program::Routine& routine;
  const analysis::Function& function;
  const Options& options;
};

struct RuleSet {
  std::vector<std::string_view> (*names)();  ///< The names of its rules.

  /// Null for a set that needs the whole program, which check.cpp calls directly.
  void (*check)(const CheckedFunction&, Findings&) = nullptr;
};

/// In the order in which `--fix` applies their remedies: an inserted wait also counts as a wait
/// state, so waits come first.
std::span<const RuleSet> rule_sets();

struct RuleDescription {
  std::string_view name;
  std::string_view fault;   ///< One sentence on what is wrong,
  std::string_view remedy;  ///< and one on what to do.
  std::string_view page;    ///< Of the manual.
};

/// The rules of `run` too, and "assembly", under which the assembler's messages come.
std::span<const RuleDescription> rule_descriptions();

/// Null if there is no such rule.
const RuleDescription* find_description(std::string_view rule);

}  // namespace wavesmith::check
