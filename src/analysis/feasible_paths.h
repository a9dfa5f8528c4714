// Removes the paths of a control-flow graph that cannot run because their branch conditions
// contradict each other.
#pragma once

#include "analysis/function.h"

namespace wavesmith::analysis {

/// The same instructions in a graph where each block is duplicated, up to a limit, for each set of
/// branch facts that reaches it. An analysis may therefore visit an instruction more than once, and
/// `block_of` does not work. Nothing if no path was ruled out.
std::optional<Function> with_feasible_paths(const Function& function);

/// Runs `search(function)`, which returns a vector of results, and drops those that occur only on
/// infeasible paths. The pruned graph is built only if there are results, which is rare.
template <typename Search>
auto search_feasible_paths(const Function& function, Search search) {
  auto found = search(function);
  if (found.empty()) return found;
  if (const std::optional<Function> feasible = with_feasible_paths(function))
    found = search(*feasible);
  return found;
}

}  // namespace wavesmith::analysis
