// The calling convention between a function and its callees, as far as the file shows it.
#pragma once

#include <string_view>

#include "analysis/function.h"
#include "isa/calling_convention.h"

namespace wavesmith::analysis {

/// Who can call a function. One that is called only from its own code object may preserve less than
/// any convention requires: LLVM saves nothing in it, and has callers avoid what it clobbers.
enum class Callers : uint8_t {
  Unknown,     ///< It is exported, or no call to it was found.
  InSight,     ///< It is local, and a call to it was found.
  Unfollowed,  ///< It is local, and may be the target of an unresolved call.
};

struct CalleeContract {
  Convention convention = Convention::C;
  bool is_stated = false;     ///< Declared by `.function`, not assumed from the runtime.
  bool may_be_other = false;  ///< The runtime also has functions of the other convention.
  Callers callers = Callers::Unknown;
};

/// The effect of a call on the caller's registers and stack.
struct CallEffects {
  RegisterSet changes;     ///< Clobbered in the active lanes, on some path.
  RegisterSet may_change;  ///< Not guaranteed to be preserved.
  RegisterSet inputs;      ///< What it may read, or return unchanged as a result.
  unsigned result_vgprs = 0;
  bool is_seen = false;
  bool writes_stack = true;
};

/// A call that leaves its return address in s[30:31], or a jump to another function.
struct Call {
  Index step = kNoIndex;
  const CallEffects* effects = nullptr;  ///< Null for a subroutine that follows no convention.
  std::string_view callee;               ///< Empty if the callee is not known.
};

/// `calls` is in instruction order. Null if `step` is not among them.
const Call* find_call(std::span<const Call> calls, Index step);

/// The callee-saved registers. `callee` is C or Gfx.
RegisterSet kept_registers(const Target& target, Convention callee);

/// The caller-saved registers, including vcc, scc and m0.
RegisterSet free_registers(const Target& target, Convention callee);

/// The effects of a callee whose code is not available. It is assumed to clobber the registers that
/// are caller-saved in every convention it could have.
CallEffects assumed_effects(const Target& target, const CalleeContract& callee);

constexpr Convention other_convention(Convention callee) {
  return callee == Convention::C ? Convention::Gfx : Convention::C;
}

}  // namespace wavesmith::analysis
