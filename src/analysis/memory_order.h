// Finds accesses to memory that are still in flight where a barrier, a fence or another access
// counts on them having finished.
#pragma once

#include "analysis/function.h"
#include "codec/counters.h"
#include "program/kernel.h"

namespace wavesmith::analysis {

struct Disorder {
  enum class Kind : uint8_t {
    CopyAtUse,       ///< A copy to or from LDS, at an access to the same bytes.
    LdsAtBarrier,    ///< An access to LDS, whose bytes another wave uses after the barrier.
    StoreAtBarrier,  ///< A store to memory, where the waves may be on different compute units.
    AtRelease,       ///< A store or a write-back, at what may be the store of a flag.
    AtAcquire,       ///< What may be the load of a flag, at an invalidation.
    ScratchAtDeallocation,
    SignalTwice,  ///< These two are of the split barrier of the workgroup.
    WaitWithoutSignal,
  };

  Kind kind{};
  Index step = kNoIndex;   ///< Where the wait is missing.
  Index cause = kNoIndex;  ///< What is in flight.
  Index use = kNoIndex;    ///< After a barrier, the access that counts on it.
  bool is_certain = false;
  Wait wait;
};

/// False if the function has none of the instructions that they arise at.
bool may_have_disorders(const Function& function, const program::Kernel* kernel);

/// At most one for each kind and step, by step. `kernel` is null for any other function.
std::vector<Disorder> find_disorders(const Function& function, const program::Kernel* kernel);

}  // namespace wavesmith::analysis
