// Finds memory accesses that are still in flight where a barrier, a fence or another access needs
// them to have finished.
#pragma once

#include "analysis/function.h"
#include "codec/counters.h"
#include "program/kernel.h"

namespace wavesmith::analysis {

struct OrderViolation {
  enum class Kind : uint8_t {
    CopyAtUse,       ///< A copy to or from LDS is in flight at an access to the same bytes.
    LdsAtBarrier,    ///< An LDS access crosses a barrier, and another wave then uses its bytes.
    StoreAtBarrier,  ///< A store crosses a barrier whose waves may be on different compute units.
    AtRelease,       ///< A store or write-back is in flight at a store that may set a flag.
    AtAcquire,       ///< A load that may read a flag is in flight at a cache invalidation.
    ScratchAtDeallocation,
    SignalTwice,  ///< This and the next misuse the workgroup's split barrier.
    WaitWithoutSignal,
  };

  Kind kind{};
  Index step = kNoIndex;   ///< Where the wait is missing.
  Index cause = kNoIndex;  ///< The access that is in flight.
  Index use = kNoIndex;    ///< The access after the barrier that depends on it.
  bool is_certain = false;
  Wait wait;
};

/// A quick test: false if the function has no instruction at which a violation can occur.
bool may_have_order_violations(const Function& function, const program::Kernel* kernel);

/// Sorted by instruction, with at most one of each kind for each. `kernel` is null if the function
/// is not a kernel.
std::vector<OrderViolation> find_order_violations(const Function& function,
                                                  const program::Kernel* kernel);

}  // namespace wavesmith::analysis
