// Which registers are taken at which times.
#pragma once

#include <bit>
#include <bitset>
#include <vector>

namespace wavesmith::lower {

/// A segment tree over time, so that taking a register and querying an interval are both O(log n).
template <size_t RegisterCount>
class RegisterTimeline {
 public:
  using Set = std::bitset<RegisterCount>;

  explicit RegisterTimeline(size_t times) : leaves_(std::bit_ceil(times)), nodes_(2 * leaves_) {}

  /// From `first` to `last`, both included.
  void take(size_t first, size_t last, size_t number) {
    for_each_part(first, last, [&](size_t node) {
      nodes_[node].always[number] = nodes_[node].sometimes[number] = true;
    });
    for_each_ancestor(first, last, [&](size_t node) { nodes_[node].sometimes[number] = true; });
  }

  Set taken(size_t first, size_t last) const {
    Set set;
    for_each_part(first, last, [&](size_t node) { set |= nodes_[node].sometimes; });
    for_each_ancestor(first, last, [&](size_t node) { set |= nodes_[node].always; });
    return set;
  }

 private:
  struct Node {
    Set always;
    Set sometimes;
  };

  /// The fewest nodes that make up the interval.
  template <typename Visit>
  void for_each_part(size_t first, size_t last, Visit visit) const {
    for (size_t low = leaves_ + first, end = leaves_ + last + 1; low < end; low /= 2, end /= 2) {
      if (low % 2 != 0) visit(low++);
      if (end % 2 != 0) visit(--end);
    }
  }

  /// The ancestors of the interval's two ends, which include every node that it partly overlaps.
  template <typename Visit>
  void for_each_ancestor(size_t first, size_t last, Visit visit) const {
    for (size_t low = (leaves_ + first) / 2, high = (leaves_ + last) / 2; low > 0;
         low /= 2, high /= 2) {
      visit(low);
      if (high != low) visit(high);
    }
  }

  size_t leaves_;
  std::vector<Node> nodes_;
};

}  // namespace wavesmith::lower
