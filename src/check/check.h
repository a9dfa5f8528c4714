// Runs every rule over a code object, and locates the findings.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/options.h"
#include "check/rules/finding.h"
#include "program/declaration.h"
#include "program/program.h"
#include "support/diagnostic.h"

namespace wavesmith::check {

struct StatedConventions;

/// Symbol names can be long, so findings share one copy.
using SharedName = std::shared_ptr<const std::string>;

/// An instruction's source line, from a binary's debug information.
struct DebugLine {
  SharedName file;
  uint32_t line = 0;
  uint32_t column = 0;  ///< 0 if it is not stated.
};

/// The location of a finding: an instruction, or something that the file declares.
struct Place {
  std::string_view symbol() const { return name ? std::string_view(*name) : std::string_view(); }

  analysis::Index routine = 0;  ///< kNoIndex for a declaration that belongs to no code.
  SharedName name;
  uint64_t offset = 0;  ///< From the symbol, or from the section if there is none.
  std::string instruction;
  std::optional<Diagnostic> source;  ///< Its line and macro trail, if the input was source.
  std::optional<DebugLine> debug_line;
  std::shared_ptr<const program::Declaration> declaration;  ///< Set if it is not an instruction.
};

/// Where in a run a fault first occurred.
struct Occurrence {
  std::array<uint32_t, 3> workgroup{};
  unsigned wave = 0;
  std::optional<unsigned> lane;
  std::optional<uint64_t> address;
  std::string argument;  ///< The buffer or other memory at that address.
  uint64_t count = 1;    ///< How often it occurred at this instruction.
};

/// Where in the main file a remedy can be inserted, in an editor's lines and columns.
struct RemedySite {
  uint32_t line = 0;
  uint32_t column = 0;  ///< From 1, in characters.
  std::string indent;   ///< For the lines that follow the remedy's first.
};

/// A Finding with its locations and text resolved, so that it outlives the decoded function.
struct Fault {
  std::string_view rule;
  Severity severity = Severity::Error;
  std::string message;
  std::string subject;  ///< The register's name, if it is about one.
  std::string remedy;
  Place victim;
  std::optional<Place> cause;
  size_t pass = 0;  ///< If it has a remedy, the index of its rule set in `rule_sets()`.
  Basis basis = Basis::Certain;
  std::optional<uint64_t> cycles;  ///< Fewest issue cycles since the cause, if timing matters.
  std::optional<Occurrence> occurrence;  ///< For one that `run` found.
  uint32_t shortfall = 0;
  std::optional<RemedySite> remedy_site;
};

bool matches_rule(std::string_view pattern, std::string_view rule);
bool matches_any(std::span<const std::string> patterns, std::string_view rule);

std::vector<std::string_view> rule_names();

struct Outcome {
  std::vector<Fault> faults;  ///< In the order of their victims.
  uint64_t instructions = 0;  ///< How many were decoded.
};

/// The program must have been read with at least Detail::Resources. Throws Error.
Outcome check_program(const program::Program& program, const Options& options = {});

/// The same, with the conventions that the source declared.
Outcome check_program(const program::Program& program, const Options& options,
                      const StatedConventions& stated);

/// Drops the faults of unwanted functions. Calls `wanted` once for each function.
void keep_wanted(std::vector<Fault>& faults, const std::function<bool(std::string_view)>& wanted);

bool has_errors(std::span<const Fault> faults);

}  // namespace wavesmith::check
