// A few instructions always need a certain wait or nop next to them, whatever the other code does.
#pragma once

#include "analysis/function.h"
#include "codec/build.h"

namespace wavesmith::analysis::hazard {

enum class Guard : uint8_t {
  Deallocation,   ///< s_nop before the message that frees the VGPRs.
  StatusRead,     ///< A wait for every dependency counter before s_getreg_b32 of the status.
  ModeWrite,      ///< Two v_nop before a write of MODE.
  BeforeArrival,  ///< A wait for vm_vsrc on both sides of an asynchronous barrier arrival.
  AfterArrival,
};

struct MissingGuard {
  Index step;
  Guard guard;
};

std::vector<MissingGuard> find_missing_guards(const Function& function);

Instructions instructions_for(const Target& target, Guard guard);

}  // namespace wavesmith::analysis::hazard
