// What a function uses, including its callees. Flags are integers too, like the symbols that hold
// them.
#pragma once

#include <cstdint>

namespace wavesmith::lower {

struct Resources {
  int64_t vgprs = 0;
  int64_t agprs = 0;
  int64_t sgprs = 0;
  int64_t named_barriers = 0;
  int64_t stack_bytes = 0;
  int64_t vcc = 0;
  int64_t flat_scratch = 0;
  int64_t dynamic_stack = 0;
  int64_t recursion = 0;
  int64_t indirect_call = 0;
  int64_t lds_bytes = 0;

  bool has_unbounded_stack() const { return dynamic_stack != 0 || recursion != 0; }
  bool operator==(const Resources&) const = default;
};

}  // namespace wavesmith::lower
