// Where in a routine each variable occupies its register.
#pragma once

#include <span>
#include <vector>

#include "lower/registers/uses.h"

namespace wavesmith::lower {

/// Each item has two program points: it reads its sources, and then it writes its results.
using Moment = uint32_t;

constexpr Moment read_moment(Index item) { return 2 * item; }
constexpr Moment write_moment(Index item) { return 2 * item + 1; }
constexpr Index item_at(Moment moment) { return moment / 2; }

struct Interval {
  Moment start;
  Moment end;  ///< Exclusive.
};

struct Occupation {
  Variable variable;
  Interval interval;
};

using Occupations = std::vector<Occupation>;

class LiveRanges {
 public:
  /// The intervals may overlap, and come in any order.
  LiveRanges(Variable variable_count, std::initializer_list<const Occupations*> parts);

  /// Sorted and disjoint.
  std::span<const Interval> operator[](Variable variable) const {
    return {intervals_.data() + starts_[variable], intervals_.data() + starts_[variable + 1]};
  }

  bool is_live(Variable variable, Moment moment) const;

 private:
  std::vector<Interval> intervals_;
  std::vector<uint32_t> starts_;
};

}  // namespace wavesmith::lower
