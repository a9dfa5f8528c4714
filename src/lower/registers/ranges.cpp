#include "lower/registers/ranges.h"

#include <algorithm>
#include <numeric>

namespace wavesmith::lower {

LiveRanges::LiveRanges(Variable variable_count, std::initializer_list<const LiveIntervals*> parts)
    : starts_(variable_count + 1) {
  for (const LiveIntervals* part : parts) {
    for (const LiveInterval& live_interval : *part) ++starts_[live_interval.variable];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  intervals_.resize(starts_.back());
  for (const LiveIntervals* part : parts) {
    for (const auto& [variable, interval] : *part) intervals_[--starts_[variable]] = interval;
  }

  // Merges each variable's overlapping intervals, compacting the array in place.
  uint32_t kept = 0;
  for (Variable variable = 0; variable < variable_count; ++variable) {
    const std::span own(intervals_.data() + starts_[variable],
                        intervals_.data() + starts_[variable + 1]);
    std::ranges::sort(own, {}, &Interval::start);
    starts_[variable] = kept;
    for (const Interval interval : own) {
      if (kept > starts_[variable] && interval.start <= intervals_[kept - 1].end) {
        intervals_[kept - 1].end = std::max(intervals_[kept - 1].end, interval.end);
      } else {
        intervals_[kept++] = interval;
      }
    }
  }
  starts_.back() = kept;
}

bool LiveRanges::is_live(Variable variable, ProgramPoint point) const {
  const std::span<const Interval> own = (*this)[variable];
  const auto after = std::ranges::upper_bound(own, point, {}, &Interval::start);
  return after != own.begin() && point < after[-1].end;
}

}  // namespace wavesmith::lower
