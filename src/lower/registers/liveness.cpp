// Liveness is solved for 64 cells (one bit each) at a time, and only over the nodes where one of
// them is live. A cell is a register, or half of one that is ever written by halves. Cells are
// numbered in order of first appearance, so those of one word tend to be live in the same part of
// the code. The work then grows with the size of the live ranges, not with names times blocks.
#include "lower/registers/liveness.h"

#include <algorithm>
#include <bit>
#include <queue>

namespace wavesmith::lower {
namespace {

using analysis::kHighHalf;
using analysis::kLowHalf;

using Cell = uint32_t;
using Bits = uint64_t;
constexpr unsigned kWordBits = 64;

constexpr Bits bit_of(Cell cell) { return Bits{1} << cell % kWordBits; }

template <typename Visit>
void for_each_bit(Bits bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

/// What an operand does in an active lane, or in an inactive one. Each is a set of halves.
struct Effect {
  uint8_t reads;
  uint8_t writes;
  uint8_t replaces;
};

Effect effect_of(const Use& use, bool is_active) {
  const auto only_if = [&](bool reaches, uint8_t halves) -> uint8_t {
    return is_active || reaches ? halves : 0;
  };
  return {only_if(use.reads_inactive, use.reads), only_if(use.writes_inactive, use.writes),
          only_if(use.replaces_inactive, use.replaces)};
}

class Cells {
 public:
  Cells(const Uses& uses, bool of_scalars)
      : of_scalars_(of_scalars),
        first_(uses.variable_count(), kNoIndex),
        is_halved_(uses.variable_count()) {
    const auto is_half = [](uint8_t halves) { return halves == kLowHalf || halves == kHighHalf; };
    for (Index item = 0; item < uses.item_count(); ++item) {
      for (const Use& use : uses[item]) {
        if (is_half(use.writes)) is_halved_[use.first] = true;
      }
    }
    for (Index item = 0; item < uses.item_count(); ++item) {
      for (const Use& use : uses[item]) {
        if (use.is_scalar == of_scalars) add(use);
      }
    }
  }

  size_t size() const { return variables_.size(); }
  Variable variable(Cell cell) const { return variables_[cell]; }

  template <typename Visit>
  void for_each(const Use& use, uint8_t halves, Visit visit) const {
    if (halves == 0 || use.is_scalar != of_scalars_) return;
    for (Variable variable = use.first; variable < use.end(); ++variable) {
      const Cell low = first_[variable];
      if (low == kNoIndex) continue;
      if (!is_halved_[variable] || (halves & kLowHalf) != 0) visit(low);
      if (is_halved_[variable] && (halves & kHighHalf) != 0) visit(low + 1);
    }
  }

 private:
  /// exec is always live, and no name can take its place.
  void add(const Use& use) {
    if (use.first == reg::kExec) return;
    for (Variable variable = use.first; variable < use.end(); ++variable) {
      if (first_[variable] != kNoIndex) continue;
      first_[variable] = variables_.size();
      variables_.insert(variables_.end(), is_halved_[variable] ? 2 : 1, variable);
    }
  }

  bool of_scalars_;
  std::vector<Cell> first_;
  std::vector<bool> is_halved_;
  std::vector<Variable> variables_;
};

/// What a segment does to one word of cells, in either the active or the inactive lanes.
struct Transfer {
  Bits exposed = 0;  ///< Upward-exposed: read before being replaced.
  Bits written = 0;
  Bits replaced = 0;

  // The solution, merged over the segment's nodes with the same lane state.
  Bits live_in = 0;
  Bits live_out = 0;

  Bits mentioned() const { return exposed | written; }
};

struct Summary {
  Index segment;
  std::array<Transfer, 2> lanes;  ///< Inactive, and active.
};

/// Nodes to visit, the highest or the lowest first.
template <typename Order>
class Worklist {
 public:
  explicit Worklist(size_t node_count) : is_waiting_(node_count) {}

  void add(Index node) {
    if (is_waiting_[node]) return;
    is_waiting_[node] = true;
    waiting_.push(node);
  }

  template <typename Visit>
  void drain(Visit visit) {
    while (!waiting_.empty()) {
      const Index node = waiting_.top();
      waiting_.pop();
      is_waiting_[node] = false;
      visit(node);
    }
  }

 private:
  std::priority_queue<Index, std::vector<Index>, Order> waiting_;
  std::vector<bool> is_waiting_;
};

class Solver {
 public:
  Solver(const Uses& uses, std::span<const Segment> segments, const Paths& paths, bool of_scalars)
      : uses_(uses),
        segments_(segments),
        paths_(paths),
        of_scalars_(of_scalars),
        cells_(uses, of_scalars),
        summaries_((cells_.size() + kWordBits - 1) / kWordBits),
        writes_inactive_(segments.size()),
        last_occupation_(cells_.size(), kNoIndex),
        summary_of_(segments.size()),
        nodes_(paths.nodes.size()),
        is_reached_(segments.size()),
        backward_(paths.nodes.size()),
        forward_(paths.nodes.size()),
        next_summary_(summaries_.size()),
        open_(cells_.size()) {}

  Liveness run() && {
    find_earliest_segments();
    for (Index segment = 0; segment < segments_.size(); ++segment) summarise(segment);
    for (Index word = 0; word < summaries_.size(); ++word) solve(word);
    for (Index segment = 0; segment < segments_.size(); ++segment) {
      walk(segment, true);
      if (writes_inactive_[segment]) walk(segment, false);
    }
    std::ranges::sort(result_.unwritten_reads);
    return std::move(result_);
  }

 private:
  struct NodeBits {
    Bits needed_in = 0;  ///< Some path goes on to read them.
    Bits needed_out = 0;
    Bits live_in = 0;  ///< And some path has written them.
    Bits live_out = 0;
  };

  /// A cell's value during the backward walk over a segment.
  struct OpenInterval {
    uint32_t walk = 0;
    ProgramPoint end = 0;         ///< Zero if it is dead.
    Index first_read = kNoIndex;  ///< The first read, if no write precedes it.
  };

  /// For each segment, the earliest segment reachable from it.
  void find_earliest_segments() {
    earliest_.resize(segments_.size());
    Index least = kNoIndex;
    for (Index segment = segments_.size(); segment-- > 0;) {
      least = std::min({least, segment, segments_[segment].taken});
      earliest_[segment] = least;
    }
    for (Index& earliest : earliest_) earliest = earliest_[earliest];
  }

  Transfer& transfer_at_back(Cell cell, Index segment, bool is_active) {
    std::vector<Summary>& list = summaries_[cell / kWordBits];
    if (list.empty() || list.back().segment != segment) list.push_back({segment});
    return list.back().lanes[is_active ? 1 : 0];
  }

  void summarise(Index segment) {
    for (Index item = segments_[segment].first; item < segments_[segment].end; ++item) {
      summarise(item, segment, true);
      const auto reaches_inactive = [](const Use& use) {
        return use.reads_inactive || use.writes_inactive;
      };
      if (!of_scalars_ && std::ranges::any_of(uses_[item], reaches_inactive)) {
        summarise(item, segment, false);
      }
    }
  }

  void summarise(Index item, Index segment, bool is_active) {
    for (const Use& use : uses_[item]) {
      cells_.for_each(use, effect_of(use, is_active).reads, [&](Cell cell) {
        Transfer& transfer = transfer_at_back(cell, segment, is_active);
        transfer.exposed |= bit_of(cell) & ~transfer.replaced;
      });
    }
    for (const Use& use : uses_[item]) {
      const Effect effect = effect_of(use, is_active);
      cells_.for_each(use, effect.writes, [&](Cell cell) {
        Transfer& transfer = transfer_at_back(cell, segment, is_active);
        transfer.written |= bit_of(cell);
        if (effect.replaces != 0) transfer.replaced |= bit_of(cell);
        if (!is_active) writes_inactive_[segment] = true;
      });
    }
  }

  Transfer transfer_of(Index node) const {
    const auto [segment, is_active] = paths_.nodes[node];
    const Summary* summary = summary_of_[segment];
    return summary == nullptr ? Transfer() : summary->lanes[is_active ? 1 : 0];
  }

  void reach(Index segment) {
    if (is_reached_[segment]) return;
    is_reached_[segment] = true;
    reached_.push_back(segment);
  }

  void solve(Index word) {
    Bits numbered = 0;
    for (Cell cell = word * kWordBits; cell < cells_.size() && cell / kWordBits == word; ++cell) {
      if (!is_named(cells_.variable(cell))) numbered |= bit_of(cell);
    }
    Index floor = numbered != 0 ? 0 : kNoIndex;
    for (Summary& summary : summaries_[word]) {
      summary_of_[summary.segment] = &summary;
      reach(summary.segment);
      floor = std::min(floor, earliest_[summary.segment]);
      for (const Index node : paths_.of_segment[summary.segment]) backward_.add(node);
    }
    spread_backward(floor);
    spread_forward(numbered);
    record(word);
  }

  /// Nothing is written before the segment `floor`, so the search need not go there.
  void spread_backward(Index floor) {
    backward_.drain([&](Index node) {
      const Transfer transfer = transfer_of(node);
      const Bits needed = transfer.exposed | (nodes_[node].needed_out & ~transfer.replaced);
      nodes_[node].needed_in = needed;
      for (const Index from : paths_.predecessors[node]) {
        const Index segment = paths_.nodes[from].segment;
        if (segment < floor || (needed & ~nodes_[from].needed_out) == 0) continue;
        nodes_[from].needed_out |= needed;
        reach(segment);
        backward_.add(from);
      }
    });
  }

  void spread_forward(Bits numbered) {
    for (const Index entry : paths_.of_segment[0]) {
      nodes_[entry].live_in = nodes_[entry].needed_in & numbered;
    }
    for (const Index segment : reached_) {
      if (segment != 0 && summary_of_[segment] == nullptr) continue;
      for (const Index node : paths_.of_segment[segment]) forward_.add(node);
    }
    forward_.drain([&](Index node) {
      NodeBits& bits = nodes_[node];
      bits.live_out = (bits.live_in | transfer_of(node).written) & bits.needed_out;
      for (const Index to : paths_.successors[node]) {
        const Bits added = bits.live_out & nodes_[to].needed_in & ~nodes_[to].live_in;
        if (added == 0) continue;
        nodes_[to].live_in |= added;
        forward_.add(to);
      }
    });
  }

  /// Moves the solution from a segment's nodes into its summary, and returns the cells that are
  /// live through it without being mentioned. A cell that is live only in inactive lanes counts
  /// only if the segment writes those.
  Bits collect(Index segment) {
    Summary unused{segment};
    Summary& summary = summary_of_[segment] != nullptr ? *summary_of_[segment] : unused;
    for (const Index node : paths_.of_segment[segment]) {
      Transfer& transfer = summary.lanes[paths_.nodes[node].is_active ? 1 : 0];
      transfer.live_in |= nodes_[node].live_in;
      transfer.live_out |= nodes_[node].live_out;
      nodes_[node] = {};
    }
    summary_of_[segment] = nullptr;
    is_reached_[segment] = false;
    const auto passing = [](const Transfer& lanes) { return lanes.live_in & ~lanes.mentioned(); };
    return passing(summary.lanes[1]) | (writes_inactive_[segment] ? passing(summary.lanes[0]) : 0);
  }

  void record(Index word) {
    std::ranges::sort(reached_);
    std::array<ProgramPoint, kWordBits> starts{};
    Bits open = 0;
    ProgramPoint end = 0;
    const auto close = [&](Bits bits) {
      for_each_bit(bits, [&](unsigned bit) { occupy(word * kWordBits + bit, starts[bit], end); });
      open &= ~bits;
    };
    for (const Index segment : reached_) {
      const ProgramPoint start = read_point(segments_[segment].first);
      const Bits passing = collect(segment);
      close(start == end ? open & ~passing : open);
      for_each_bit(passing & ~open, [&](unsigned bit) { starts[bit] = start; });
      open = passing;
      end = read_point(segments_[segment].end);
    }
    close(open);
    reached_.clear();
  }

  /// A register that is updated again and again keeps a single interval.
  void occupy(Cell cell, ProgramPoint start, ProgramPoint end) {
    LiveIntervals& all = result_.live_intervals;
    if (const Index last = last_occupation_[cell]; last != kNoIndex) {
      Interval& interval = all[last].interval;
      if (start <= interval.end && interval.start <= end) {
        interval = {std::min(start, interval.start), std::max(end, interval.end)};
        return;
      }
    }
    last_occupation_[cell] = all.size();
    all.push_back({cells_.variable(cell), {start, end}});
  }

  const Summary& summary_at(Cell cell, Index segment) {
    const std::vector<Summary>& list = summaries_[cell / kWordBits];
    Index& next = next_summary_[cell / kWordBits];
    while (list[next].segment < segment) ++next;
    return list[next];
  }

  OpenInterval& open_cell(Cell cell, Index segment, bool is_active) {
    OpenInterval& open = open_[cell];
    if (open.walk == walks_) return open;
    const Bits live_out = summary_at(cell, segment).lanes[is_active ? 1 : 0].live_out;
    open = {walks_, (live_out & bit_of(cell)) != 0 ? read_point(segments_[segment].end) : 0};
    met_.push_back(cell);
    return open;
  }

  void step_back(Index item, Index segment, bool is_active) {
    for (const Use& use : uses_[item]) {
      const Effect effect = effect_of(use, is_active);
      cells_.for_each(use, effect.writes, [&](Cell cell) {
        OpenInterval& open = open_cell(cell, segment, is_active);
        occupy(cell, write_point(item), std::max(open.end, write_point(item) + 1));
        open.end = open.end != 0 && effect.replaces == 0 ? write_point(item) : 0;
        open.first_read = kNoIndex;
      });
    }
    for (const Use& use : uses_[item]) {
      cells_.for_each(use, effect_of(use, is_active).reads, [&](Cell cell) {
        OpenInterval& open = open_cell(cell, segment, is_active);
        open.end = std::max(open.end, write_point(item) + (use.outlasts_result ? 1 : 0));
        open.first_read = item;
      });
    }
  }

  /// Walks a segment backwards to find the live intervals of the cells that it mentions.
  void walk(Index segment, bool is_active) {
    ++walks_;
    const auto [first, end, next, taken] = segments_[segment];
    for (Index item = end; item-- > first;) step_back(item, segment, is_active);
    for (const Cell cell : met_) {
      const OpenInterval& open = open_[cell];
      const auto& [inactive, active] = summary_at(cell, segment).lanes;
      if (open.end != 0 && ((is_active ? active : inactive).live_in & bit_of(cell)) != 0) {
        occupy(cell, read_point(first), open.end);
      }
      if (is_active && open.first_read != kNoIndex && !paths_.of_segment[segment].empty() &&
          ((active.live_in | inactive.live_in) & bit_of(cell)) == 0) {
        result_.unwritten_reads.emplace_back(cells_.variable(cell), open.first_read);
      }
    }
    met_.clear();
  }

  const Uses& uses_;
  std::span<const Segment> segments_;
  const Paths& paths_;
  bool of_scalars_;
  Cells cells_;
  std::vector<Index> earliest_;
  std::vector<std::vector<Summary>> summaries_;  ///< By word, and then in the order of segments.
  std::vector<bool> writes_inactive_;            ///< By segment.
  std::vector<Index> last_occupation_;           ///< By cell.
  Liveness result_;

  // For the word that is being solved.
  std::vector<Summary*> summary_of_;
  std::vector<NodeBits> nodes_;
  std::vector<bool> is_reached_;
  std::vector<Index> reached_;
  Worklist<std::less<>> backward_;
  Worklist<std::greater<>> forward_;

  // For the walks.
  std::vector<Index> next_summary_;
  std::vector<OpenInterval> open_;
  std::vector<Cell> met_;
  uint32_t walks_ = 0;
};

}  // namespace

Liveness find_liveness(const Uses& uses, std::span<const Segment> segments, const Paths& paths,
                       bool of_scalars) {
  return Solver(uses, segments, paths, of_scalars).run();
}

}  // namespace wavesmith::lower
