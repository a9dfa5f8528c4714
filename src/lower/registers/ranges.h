// Where in a routine each variable occupies its register.
#pragma once

#include <span>
#include <vector>

#include "lower/registers/uses.h"

namespace wavesmith::lower {

/// Each item has two program points: it reads its sources, and then it writes its results.
using ProgramPoint = uint32_t;

constexpr ProgramPoint read_point(Index item) { return 2 * item; }
constexpr ProgramPoint write_point(Index item) { return 2 * item + 1; }
constexpr Index item_at(ProgramPoint point) { return point / 2; }

struct Interval {
  ProgramPoint start;
  ProgramPoint end;  ///< Exclusive.
};

struct LiveInterval {
  Variable variable;
  Interval interval;
};

using LiveIntervals = std::vector<LiveInterval>;

class LiveRanges {
 public:
  /// The intervals may overlap, and come in any order.
  LiveRanges(Variable variable_count, std::initializer_list<const LiveIntervals*> parts);

  /// Sorted and disjoint.
  std::span<const Interval> operator[](Variable variable) const {
    return {intervals_.data() + starts_[variable], intervals_.data() + starts_[variable + 1]};
  }

  bool is_live(Variable variable, ProgramPoint point) const;

 private:
  std::vector<Interval> intervals_;
  std::vector<uint32_t> starts_;
};

}  // namespace wavesmith::lower
