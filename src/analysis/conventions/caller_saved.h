// Finds registers whose value from before a call is read after it, though the call clobbers them.
#pragma once

#include "analysis/conventions/contract.h"

namespace wavesmith::analysis {

/// Why a read of a clobbered register may still be correct.
enum class Doubt : uint8_t {
  None,       ///< Certainly wrong: the value was written for this read, and the callee clobbers it.
  MayBeKept,  ///< The callee may leave the register alone.
  MayBeResult,
  MayBeUnused,  ///< The value may not matter on that path, in those lanes or in that part.
};

struct ClobberedRead {
  Index step = kNoIndex;
  const Call* call = nullptr;
  /// The clobbered register. The instruction may read a copy of it.
  Register subject = reg::kNone;
  Doubt doubt = Doubt::None;
};

/// For each register, the first such read, and the first that is certainly wrong.
std::vector<ClobberedRead> find_clobbered_reads(const Function& function,
                                                std::span<const Call> calls);

}  // namespace wavesmith::analysis
