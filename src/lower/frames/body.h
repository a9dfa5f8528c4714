// What a function's body does, before any code is made for its frame.
#pragma once

#include "codec/counters.h"
#include "lower/routine.h"

namespace wavesmith::lower {

struct Body {
  RegisterSet mentioned;
  RegisterSet written;
  RegisterSet read_at_entry;                      ///< On some path, before anything writes it.
  RegisterSet written_in_any_lane;                ///< Even in a lane that was inactive at entry.
  std::map<Register, const char*> first_writers;  ///< Of the scalar registers.

  Wait unfinished;               ///< What its own memory accesses may leave to wait for.
  uint32_t stack_by_hand = 0;    ///< The bytes at the frame's start that it addresses itself.
  bool dynamic_by_hand = false;  ///< It moves the stack pointer by an amount that is not constant.
  bool calls_by_hand = false;
  bool uses_flat = false;  ///< It has flat_* or scratch_* instructions.
  bool may_repeat = false;
  bool runs_off_end = false;
};

/// Throws SourceError if generated code could not run where it is asked for.
Body study_body(const Routine& routine, Context& context);

}  // namespace wavesmith::lower
