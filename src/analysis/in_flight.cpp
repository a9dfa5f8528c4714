#include "analysis/in_flight.h"

#include <algorithm>

namespace wavesmith::analysis {
namespace {

/// Bounds the work per instruction where many paths join. No counter holds this many.
constexpr size_t kMostPending = 256;

/// Merges `other` into `known`, keeping the worst case of each. True if `known` changed.
bool worsen(PendingAccess& known, const PendingAccess& other) {
  bool has_changed = false;
  if (!other.is_finished && (known.is_finished || other.position.later < known.position.later)) {
    known.is_finished = false;
    known.position = other.position;
    has_changed = true;
  }
  if (other.barrier != kNoIndex &&
      (known.barrier == kNoIndex || other.later_at_barrier < known.later_at_barrier)) {
    known.barrier = other.barrier;
    known.later_at_barrier = other.later_at_barrier;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

void InFlight::issue(CounterEvent event, unsigned capacity) {
  bool overflows = false;
  for (PendingAccess& access : accesses_) {
    if (access.position.event == event && !access.is_finished)
      overflows |= ++access.position.later >= capacity;
  }
  if (!overflows) return;
  Wait stall;
  stall.require(event.counter, capacity);
  wait(stall);
}

void InFlight::add(const PendingAccess& access) {
  const auto known = std::ranges::find(accesses_, access.step, &PendingAccess::step);
  if (known != accesses_.end()) {
    worsen(*known, access);
  } else if (accesses_.size() < kMostPending) {
    accesses_.push_back(access);
  }
}

void InFlight::wait(const Wait& wait) {
  for (PendingAccess& access : accesses_) {
    access.is_finished |= access.position.is_reached_by(wait);
    has_written_lds |= access.is_finished && access.use == LdsUse::CopyIn;
  }
  std::erase_if(accesses_, [](const PendingAccess& access) {
    return access.is_finished && access.barrier == kNoIndex;
  });
}

void InFlight::meet_barrier(Index barrier) {
  std::erase_if(accesses_, [](const PendingAccess& access) { return access.is_finished; });
  for (PendingAccess& access : accesses_) {
    access.barrier = barrier;
    access.later_at_barrier = access.position.later;
  }
}

void InFlight::wait_before(Index barrier, const Wait& wait) {
  has_written_lds = true;
  std::erase_if(accesses_, [&](const PendingAccess& access) {
    return access.barrier == barrier &&
           wait[access.position.event.counter] <= access.later_at_barrier;
  });
}

bool InFlight::join(const InFlight& other) {
  bool has_changed = (other.has_written_lds && !has_written_lds) || (other.is_idle && !is_idle) ||
                     other.signal < signal;
  has_written_lds |= other.has_written_lds;
  is_idle |= other.is_idle;
  signal = std::min(signal, other.signal);
  for (const PendingAccess& theirs : other.accesses_) {
    const auto ours = std::ranges::find(accesses_, theirs.step, &PendingAccess::step);
    if (ours != accesses_.end()) {
      has_changed |= worsen(*ours, theirs);
    } else if (accesses_.size() < kMostPending) {
      accesses_.push_back(theirs);
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace wavesmith::analysis
