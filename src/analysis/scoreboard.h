// The registers that unfinished instructions will still read or write, at one point of a function.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/function.h"
#include "codec/counters.h"

namespace wavesmith::analysis {

/// An operation's position in a counter's queue. With `later` operations issued after it, it has
/// finished once the counter is down to `later`, whatever other queues share that counter.
struct QueuePosition {
  CounterEvent event;
  uint8_t later = 0;

  bool is_reached_by(const Wait& wait) const { return wait[event.counter] <= later; }
};

/// Tightens `wait` to cover `other` too. True if it changed.
bool strengthen(Wait& wait, const Wait& other);

struct RegisterClaim {
  enum class Kind : uint8_t {
    Result,      ///< The registers are yet to be written.
    FlatResult,  ///< As Result, but only if the flat address is in LDS.
    Source,      ///< The registers are yet to be read.
  };

  Register first = 0;
  uint8_t count = 0;
  uint8_t halves = kBothHalves;
  Kind kind = Kind::Result;
  QueuePosition position;
  QueuePosition
      completion;  ///< Also ends a Source claim: a finished instruction has read its sources.
  Index owner = kNoIndex;
  const Form* form = nullptr;   ///< The owner's.
  uint64_t lanes = UINT64_MAX;  ///< All lanes, except in the emulator, which knows exec.

  // See Scoreboard::sign.
  Index signer = kNoIndex;
  uint8_t later_when_signed = 0;

  bool overlaps(const Access& access) const {
    return first < access.end() && access.first < first + count && (halves & access.halves) != 0;
  }
};

/// A state for `run_forward`.
class Scoreboard {
 public:
  std::span<const RegisterClaim> claims() const { return claims_; }

  /// A quick filter: false only if no claim overlaps the access.
  bool may_be_claimed(const Access& access) const {
    return claimed_.meets(access.first, access.count);
  }

  bool may_be_claimed(std::span<const Access> accesses) const {
    const auto is_claimed = [this](const Access& access) { return may_be_claimed(access); };
    return !claims_.empty() && std::ranges::any_of(accesses, is_claimed);
  }

  void add(const RegisterClaim& claim);

  /// Accounts for one more operation in the event's queue.
  void issue(CounterEvent event, unsigned capacity);

  void wait(const Wait& wait);

  /// Marks the claims that the wait at `step` would end with that step, but keeps them. The search
  /// for surplus waits uses it to learn which wait a later use depends on.
  void sign(const Wait& wait, Index step);

  /// Drops the claims that wait for this event.
  void release(CounterEvent event);

  void clear() {
    claims_.clear();
    claimed_ = {};
  }

  /// Keeps the claims of both. One that both have gets the position that needs the stricter wait.
  bool join(const Scoreboard& other);

  bool expert_mode = false;  ///< On some path.

 private:
  RegisterClaim* find_like(const RegisterClaim& claim);

  template <typename Predicate>
  void drop(Predicate is_over);

  std::vector<RegisterClaim> claims_;
  RegisterSet claimed_;
};

}  // namespace wavesmith::analysis
