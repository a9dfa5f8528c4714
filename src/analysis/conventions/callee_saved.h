// Finds which registers a function preserves for its caller, and which it clobbers.
#pragma once

#include "analysis/conventions/contract.h"

namespace wavesmith::analysis {

/// The registers that differ from their entry values at a return or a tail call.
struct Exit {
  Index step = kNoIndex;
  RegisterSet changed;
  RegisterSet unproven;  ///< Reloaded from an address that may or may not be their save slot.
  RegisterSet changed_inactive;         ///< Changed in the lanes that were inactive at the call.
  std::optional<int32_t> stack_growth;  ///< Nothing unless it is one constant on every path.
};

struct Exits {
  std::vector<Exit> exits;  ///< Empty if no path is seen to return.
  RegisterSet changed;      ///< At any exit.
  bool writes_stack = false;
};

/// A quick test: false if the function obviously preserves all of `kept`.
bool may_break_convention(const Function& function, const RegisterSet& kept);

Exits find_exits(const Function& function, std::span<const Call> calls);

/// What a call of the function does to its caller. `exits` must not be empty.
CallEffects effects_of(const Function& function, const CalleeContract& contract,
                       std::span<const Call> calls, const Exits& exits);

/// The first step that writes the register, or calls a function that changes it.
Index first_writer(const Function& function, std::span<const Call> calls, Register number);

}  // namespace wavesmith::analysis
