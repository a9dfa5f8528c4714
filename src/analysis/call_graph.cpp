// Adds up what functions use over the call graph. The functions of a cycle can all reach each
// other, so Tarjan's algorithm finds them and they share one total.
#include <algorithm>
#include <map>

#include "analysis/resources.h"

namespace wavesmith::analysis {
namespace {

/// Merges everything but the stack size, which is a sum and not a maximum.
void include(Usage& total, const Usage& part) {
  for (RegisterPeak Usage::* peak : {&Usage::vgprs, &Usage::agprs, &Usage::sgprs}) {
    if ((part.*peak).count > (total.*peak).count) total.*peak = part.*peak;
  }
  total.lds_bytes = std::max(total.lds_bytes, part.lds_bytes);
  total.named_barriers = std::max(total.named_barriers, part.named_barriers);
  for (bool Usage::* flag : {&Usage::vcc, &Usage::flat_scratch, &Usage::dynamic_stack,
                             &Usage::dynamic_vgprs, &Usage::recursion, &Usage::indirect_call}) {
    total.*flag |= part.*flag;
  }
}

class CallGraph {
 public:
  explicit CallGraph(std::span<const OwnUsage> functions) : functions_(functions) {
    std::map<Address, Index, std::greater<>> starts;
    for (Index i = 0; i < functions.size(); ++i) starts.emplace(functions[i].address, i);
    for (const OwnUsage& function : functions) {
      Node& node = nodes_.emplace_back(Node{.total = function.usage});
      for (const Address address : function.callees) {
        const auto home = starts.lower_bound(address);
        if (home != starts.end() && address - home->first < functions[home->second].size) {
          node.callees.push_back(home->second);
        } else {
          node.total.indirect_call = true;
        }
      }
    }
    for (Index i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].arrival == kNoIndex) search_from(i);
    }
  }

  const Usage& total(Index function) const { return nodes_[function].total; }

 private:
  struct Node {
    Usage total;
    std::vector<Index> callees;
    size_t next_callee = 0;
    Index arrival = kNoIndex;
    Index earliest = kNoIndex;  ///< Tarjan's low-link: the earliest unfinished node it reaches.
    bool finished = false;
  };

  void search_from(Index root) {
    std::vector<Index> path{root};
    while (!path.empty()) {
      const Index current = path.back();
      Node& node = nodes_[current];
      if (node.arrival == kNoIndex) {
        node.arrival = node.earliest = arrivals_++;
        unfinished_.push_back(current);
      }
      if (node.next_callee == node.callees.size()) {
        if (node.earliest == node.arrival) finish_cycle(current);
        path.pop_back();
      } else if (const Index callee = node.callees[node.next_callee];
                 nodes_[callee].arrival == kNoIndex) {
        path.push_back(callee);
      } else {
        if (!nodes_[callee].finished)
          node.earliest = std::min(node.earliest, nodes_[callee].earliest);
        ++node.next_callee;
      }
    }
  }

  /// Totals one strongly connected component, which may be a single function. Recursion counts as
  /// one stack frame.
  void finish_cycle(Index head) {
    const auto first = std::find(unfinished_.rbegin(), unfinished_.rend(), head).base() - 1;
    const std::span members(first, unfinished_.end());
    Usage shared;
    for (const Index member : members) {
      Usage& total = nodes_[member].total;
      include(shared, total);
      for (const Index index : nodes_[member].callees) {
        const Node& callee = nodes_[index];
        shared.recursion |= !callee.finished;
        if (!callee.finished) continue;
        include(shared, callee.total);
        total.stack_bytes =
            std::max(total.stack_bytes, functions_[member].frame_bytes + callee.total.stack_bytes);
      }
    }
    for (const Index member : members) {
      include(nodes_[member].total, shared);
      nodes_[member].finished = true;
    }
    unfinished_.erase(first, unfinished_.end());
  }

  std::span<const OwnUsage> functions_;
  std::vector<Node> nodes_;
  std::vector<Index> unfinished_;
  Index arrivals_ = 0;
};

}  // namespace

std::vector<TotalUsage> through_callees(std::span<const OwnUsage> functions) {
  Usage any_callee;
  for (const OwnUsage& function : functions) {
    if (!function.is_kernel) include(any_callee, function.usage);
  }
  const CallGraph graph(functions);
  std::vector<TotalUsage> totals;
  totals.reserve(functions.size());
  for (Index i = 0; i < functions.size(); ++i) {
    TotalUsage& total = totals.emplace_back(TotalUsage{graph.total(i), graph.total(i)});
    if (total.certain.indirect_call) include(total.possible, any_callee);
  }
  return totals;
}

}  // namespace wavesmith::analysis
