// Classifies instructions by their role in memory ordering.
#pragma once

#include "analysis/lds_access.h"
#include "program/descriptor.h"

namespace wavesmith::analysis {

enum class MemoryRole : uint8_t {
  None,
  Wait,
  Lds,  ///< See lds_use_of.
  Load,
  FlagLoad,  ///< Has device scope, as an atomic load does.
  Store,
  ScratchStore,
  FlagStore,  ///< An integer atomic, or a small store with device scope.
  WriteBack,
  Invalidate,
  OtherAccess,  ///< Matters only because it advances a counter.
  Barrier,
  BarrierSignal,  ///< This and the next are for the workgroup barrier.
  BarrierWait,
  OtherSignal,
  Deallocate,
  Call,
};

MemoryRole role_of(const Function& function, const DecodedInstruction& step);

/// True if the waves of a workgroup share one vector cache, which serves them in the order of
/// issue. LLVM then needs no wait for memory before a barrier.
bool runs_on_one_unit(const Target& target, const program::Descriptor& descriptor);

}  // namespace wavesmith::analysis
