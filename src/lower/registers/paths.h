// The control-flow graph of a routine, for the whole wave and for a single lane.
//
// A wave runs both sides of a divergent `if`, but each lane is active in only one of them. So the
// lane graph has several nodes for a piece of code: one for each state in which a lane can get
// there, told apart by its bits in exec and in the saved masks. A vector instruction does nothing
// in a node where the lane is inactive. Ordinary liveness on that graph is correct under
// divergence.
#pragma once

#include "lower/registers/ranges.h"

namespace wavesmith::lower {

/// Items that run one after another under one exec mask.
struct Segment {
  Index first = 0;
  Index end = 0;
  Index next = kNoIndex;   ///< The fall-through successor.
  Index taken = kNoIndex;  ///< The branch target.
};

/// In code order. Unreachable code has no segments.
std::vector<Segment> find_segments(const analysis::Function& function, const Uses& uses);

/// For each index, a list of others.
class Adjacency {
 public:
  Adjacency() = default;
  Adjacency(size_t count, std::span<const std::pair<Index, Index>> pairs, bool reversed = false);

  std::span<const Index> operator[](Index from) const {
    return {members_.data() + starts_[from], members_.data() + starts_[from + 1]};
  }

 private:
  std::vector<Index> members_;
  std::vector<uint32_t> starts_;
};

struct Paths {
  struct Node {
    Index segment;
    bool is_active;
  };

  Paths(size_t segment_count, std::vector<Node> nodes,
        std::span<const std::pair<Index, Index>> edges);

  std::vector<Node> nodes;
  Adjacency successors;
  Adjacency predecessors;
  Adjacency of_segment;  ///< Each segment's nodes. Those of segment 0 are the entries.
};

/// One active node for each segment.
Paths wave_paths(std::span<const Segment> segments);

/// `scalars` has the live ranges of the scalar registers.
Paths lane_paths(const analysis::Function& function, const Uses& uses,
                 std::span<const Segment> segments, const LiveRanges& scalars);

}  // namespace wavesmith::lower
