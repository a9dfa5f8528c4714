// What functions really use: registers and stack, alone and through the functions that they call.
#pragma once

#include <vector>

#include "analysis/function.h"

namespace wavesmith::analysis {

/// One past the highest register used in a register file, and the first instruction to use it.
struct RegisterPeak {
  uint32_t count = 0;
  Index function = kNoIndex;
  Index step = kNoIndex;
};

struct Usage {
  RegisterPeak vgprs;
  RegisterPeak agprs;
  RegisterPeak sgprs;  ///< Without special registers such as vcc.

  /// Per work-item. A lower bound, from the stack pointer and constant offsets.
  uint64_t stack_bytes = 0;

  // The code does not show these two, but the source may declare them.
  uint32_t lds_bytes = 0;
  uint32_t named_barriers = 0;

  bool vcc = false;
  bool flat_scratch = false;  ///< The register pair is named, or a scratch_ instruction used.
  bool dynamic_stack = false;
  bool dynamic_vgprs = false;  ///< s_alloc_vgpr overrides the descriptor.
  bool recursion = false;
  bool indirect_call = false;  ///< Through an unknown address, or to another module.
};

/// One function, without its callees.
struct OwnUsage {
  Usage usage;
  Address address = 0;
  uint64_t size = 0;
  bool is_kernel = false;
  uint64_t frame_bytes = 0;      ///< The offset from its own frame to a callee's.
  std::vector<Address> callees;  ///< Tail calls too.
  std::vector<std::pair<Index, Address>> destinations;  ///< Of each call or tail call, where known.
};

/// `number` is the function's index in its module, for RegisterPeak::function.
OwnUsage measure(const Function& function, Index number);

struct TotalUsage {
  Usage certain;   ///< With all known callees.
  Usage possible;  ///< Also assumes that an indirect call may reach any function but a kernel.
};

/// Adds the callees' usage to that of each function of a module.
std::vector<TotalUsage> through_callees(std::span<const OwnUsage> functions);

}  // namespace wavesmith::analysis
