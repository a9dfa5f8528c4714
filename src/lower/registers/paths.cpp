#include "lower/registers/paths.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "lower/registers/lane_masks.h"

namespace wavesmith::lower {
namespace {

using analysis::Block;
using analysis::DecodedInstruction;
using Edge = std::pair<Index, Index>;

/// Structured code needs one node for each level of nesting. Beyond this many, a lane is known only
/// to be active or not, which can lengthen live ranges but never shortens one.
constexpr size_t kMostNodesOfSegment = 48;

bool writes_exec(std::span<const Use> uses) {
  return std::ranges::any_of(uses, [](const Use& use) {
    return use.writes != 0 && use.overlaps({.first = reg::kExec, .count = 2});
  });
}

/// The edge that only a wave with no active lane takes, if there is one.
enum class EmptyEdge : uint8_t { Neither, Taken, Next };

EmptyEdge empty_edge_of(const DecodedInstruction& last) {
  if (last.operation().action != Action::Branch) return EmptyEdge::Neither;
  switch (last.operation().condition) {
    case Condition::ExecZero: return EmptyEdge::Taken;
    case Condition::ExecNotZero: return EmptyEdge::Next;
    default: return EmptyEdge::Neither;
  }
}

class LaneExplorer {
 public:
  LaneExplorer(const analysis::Function& function, const Uses& uses,
               std::span<const Segment> segments, const LiveRanges& scalars)
      : function_(function),
        segments_(segments),
        scalars_(scalars),
        masks_(function, uses),
        arrivals_(segments.size()),
        visits_(segments.size()) {}

  Paths run() && {
    // The last wave of a workgroup, and any callee, may start with lanes switched off.
    for (const bool is_active : {true, false}) arrive(0, kNoIndex, LaneBits(is_active));
    while (!waiting_.empty()) visit(waiting_.extract(waiting_.begin()).value());
    return {segments_.size(), std::move(nodes_), edges_};
  }

 private:
  struct Arrival {
    LaneBits bits;
    Index from;
  };

  struct Visit {
    LaneBits bits;
    Index node;
  };

  void arrive(Index segment, Index from, LaneBits bits) {
    const ProgramPoint start = read_point(segments_[segment].first);
    bits.forget_if([&](Variable mask) { return !scalars_.is_live(mask, start); });
    arrivals_[segment].push_back({bits, from});
    waiting_.insert(segment);
  }

  /// Inactive lanes share a node only if their bits are equal, since those decide where each is
  /// enabled again. An active lane may share the node of one about which less is known.
  const Visit* find_visit(Index segment, const LaneBits& bits) const {
    const std::vector<Visit>& visits = visits_[segment];
    const auto found = std::ranges::find_if(visits, [&](const Visit& visit) {
      return bits.is_active() ? visit.bits.covers(bits) : visit.bits == bits;
    });
    return found == visits.end() ? nullptr : &*found;
  }

  /// After an `if`, the lanes that took either side differ only in the condition. Forgetting it
  /// keeps the nodes from doubling with each such condition that stays live.
  static void merge_active(std::vector<Arrival>& arrivals) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (auto one = arrivals.begin(); one != arrivals.end(); ++one) {
        if (!one->bits.is_active()) continue;
        for (auto other = one + 1; other != arrivals.end(); ++other) {
          if (other->bits.is_active()) has_changed |= LaneBits::merge(one->bits, other->bits);
        }
      }
    }
  }

  void visit(Index segment) {
    std::vector<Arrival> arrivals = std::exchange(arrivals_[segment], {});
    if (arrivals.size() <= kMostNodesOfSegment) merge_active(arrivals);
    for (Arrival& arrival : arrivals) {
      const Visit* known = find_visit(segment, arrival.bits);
      if (known == nullptr && visits_[segment].size() >= kMostNodesOfSegment) {
        arrival.bits = LaneBits(arrival.bits.is_active());
        known = find_visit(segment, arrival.bits);
      }
      const Index node = known != nullptr ? known->node : add_node(segment, arrival.bits);
      if (arrival.from != kNoIndex) edges_.emplace_back(arrival.from, node);
    }
  }

  Index add_node(Index index, const LaneBits& bits) {
    const auto node = static_cast<Index>(nodes_.size());
    nodes_.push_back({index, bits.is_active()});
    visits_[index].push_back({bits, node});
    const Segment& segment = segments_[index];
    const EmptyEdge empty = empty_edge_of(function_.steps[segment.end - 1]);
    for (const LaneBits& after : masks_.run(segment.first, segment.end, bits)) {
      const auto may_take = [&](EmptyEdge edge) { return empty != edge || !after.is_active(); };
      if (segment.next != kNoIndex && may_take(EmptyEdge::Next)) arrive(segment.next, node, after);
      if (segment.taken != kNoIndex && may_take(EmptyEdge::Taken)) {
        arrive(segment.taken, node, after);
      }
    }
    return node;
  }

  const analysis::Function& function_;
  std::span<const Segment> segments_;
  const LiveRanges& scalars_;
  MaskOperations masks_;
  std::vector<std::vector<Arrival>> arrivals_;
  std::vector<std::vector<Visit>> visits_;
  std::set<Index> waiting_;
  std::vector<Paths::Node> nodes_;
  std::vector<Edge> edges_;
};

}  // namespace

std::vector<Segment> find_segments(const analysis::Function& function, const Uses& uses) {
  std::vector<Segment> segments;
  std::vector<Index> first_of(function.blocks.size(), kNoIndex);
  std::vector<std::pair<Index, const Block*>> last_ones;
  for (Index index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    if (block.rank == kNoIndex) continue;
    first_of[index] = segments.size();
    Index first = block.first;
    for (Index item = block.first; item + 1 < block.end; ++item) {
      // The first item is a segment of its own, so that no branch leads back to the entry nodes.
      if (item != 0 && !writes_exec(uses[item])) continue;
      segments.push_back({first, item + 1, static_cast<Index>(segments.size() + 1)});
      first = item + 1;
    }
    last_ones.emplace_back(segments.size(), &block);
    segments.push_back({first, block.end});
  }
  for (const auto& [segment, block] : last_ones) {
    if (block->next != kNoIndex) segments[segment].next = first_of[block->next];
    if (block->taken != kNoIndex) segments[segment].taken = first_of[block->taken];
  }
  return segments;
}

Adjacency::Adjacency(size_t count, std::span<const Edge> pairs, bool reversed)
    : members_(pairs.size()), starts_(count + 1) {
  for (const auto& [from, to] : pairs) ++starts_[reversed ? to : from];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const auto& [from, to] : pairs) {
    members_[--starts_[reversed ? to : from]] = reversed ? from : to;
  }
}

Paths::Paths(size_t segment_count, std::vector<Node> all_nodes, std::span<const Edge> edges)
    : nodes(std::move(all_nodes)),
      successors(nodes.size(), edges),
      predecessors(nodes.size(), edges, true) {
  std::vector<Edge> members;
  members.reserve(nodes.size());
  for (Index node = 0; node < nodes.size(); ++node) members.emplace_back(nodes[node].segment, node);
  of_segment = Adjacency(segment_count, members);
}

Paths wave_paths(std::span<const Segment> segments) {
  std::vector<Paths::Node> nodes;
  std::vector<Edge> edges;
  for (Index index = 0; index < segments.size(); ++index) {
    nodes.push_back({index, true});
    for (const Index next : {segments[index].next, segments[index].taken}) {
      if (next != kNoIndex) edges.emplace_back(index, next);
    }
  }
  return {segments.size(), std::move(nodes), edges};
}

Paths lane_paths(const analysis::Function& function, const Uses& uses,
                 std::span<const Segment> segments, const LiveRanges& scalars) {
  return LaneExplorer(function, uses, segments, scalars).run();
}

}  // namespace wavesmith::lower
