// What one reading of the source tells the next.
//
// Most sources are read once. One is read again only if it has used something that lowering decides
// before that was known: a resource symbol, a register count, or a distance across a function's
// code, as in `.if`. So is one that has a descriptor or metadata before its first function.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lower/resources.h"
#include "syntax/known_operands.h"

namespace wavesmith::assemble::functions {

struct Forecast {
  std::vector<lower::Resources> resources;  ///< For each function.

  // For each run of instructions. Either is empty until the source has needed it.
  std::vector<uint64_t> run_ends;
  std::vector<RegisterCounts>
      generated_counts;  ///< Of the registers that the source does not spell.

  /// Names such as item_id_x that the source goes on to define as symbols.
  std::set<std::string, std::less<>> symbols;

  unsigned readings = 0;
};

}  // namespace wavesmith::assemble::functions
