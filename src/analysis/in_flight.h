// The memory accesses that a wave has not yet waited for, or had not waited for at its last
// barrier. A state for `run_forward`.
#pragma once

#include "analysis/memory_roles.h"
#include "analysis/scoreboard.h"

namespace wavesmith::analysis {

struct PendingAccess {
  Index step = kNoIndex;
  MemoryRole role = MemoryRole::None;
  LdsUse use = LdsUse::None;
  QueuePosition position;
  bool is_finished = false;

  /// The last barrier at which it was in flight, and its queue position at that point.
  Index barrier = kNoIndex;
  uint8_t later_at_barrier = 0;
};

class InFlight {
 public:
  std::span<const PendingAccess> accesses() const { return accesses_; }

  /// Accounts for one more operation in the event's queue.
  void issue(CounterEvent event, unsigned capacity);
  void add(const PendingAccess& access);
  void wait(const Wait& wait);
  void meet_barrier(Index barrier);

  /// Continues as if the wait had come before that barrier.
  void wait_before(Index barrier, const Wait& wait);

  bool join(const InFlight& other);

  // Each of these holds on some path.
  bool has_written_lds = false;  ///< Not counting copies that are still in flight.
  bool is_idle = false;          ///< This wave has not signalled the workgroup barrier.
  Index signal = kNoIndex;       ///< The barrier signal that has not been waited for yet.

 private:
  std::vector<PendingAccess> accesses_;
};

}  // namespace wavesmith::analysis
