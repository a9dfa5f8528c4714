// Facts about a function's body, gathered before its frame code is generated.
#pragma once

#include "codec/counters.h"
#include "lower/routine.h"

namespace wavesmith::lower {

struct Body {
  RegisterSet mentioned;
  RegisterSet written;
  RegisterSet read_at_entry;        ///< On some path, before anything writes it.
  RegisterSet written_in_any_lane;  ///< Possibly also in lanes that were inactive at entry.
  std::map<Register, const char*> first_writers;  ///< For scalar registers only.

  Wait unfinished;             ///< The wait that its own memory accesses may need before a return.
  uint32_t stack_by_hand = 0;  ///< Bytes at the start of the frame that it addresses directly.
  bool dynamic_by_hand = false;  ///< It moves the stack pointer by an amount that is not constant.
  bool calls_by_hand = false;
  bool uses_flat = false;  ///< It has flat_* or scratch_* instructions.
  bool may_repeat = false;
  bool runs_off_end = false;
};

/// Throws SourceError if generated code could not run where it is asked for.
Body study_body(const Routine& routine, Context& context);

}  // namespace wavesmith::lower
