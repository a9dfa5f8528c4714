// Which register codes mean something on a processor, and what they are called.
#pragma once

#include <algorithm>
#include <bit>

#include "isa/named_value.h"
#include "isa/register_code.h"

namespace wavesmith {

/// A tuple of scalar registers starts at a multiple of this.
constexpr unsigned scalar_alignment(unsigned dwords) { return std::min(std::bit_ceil(dwords), 4U); }

/// The name of a scalar code past the numbered SGPRs; null if it has none at this size. For a trap
/// register it is the numbered name "ttmp".
const NamedValue* special_register_name(const Processor& processor, unsigned code, unsigned dwords);

/// True if source text can name it. A literal is not counted.
inline bool is_nameable(const Processor& processor, unsigned code, unsigned dwords) {
  if (code::is_vector(code))
    return code::vector_number(code) + dwords <= code::kVectorCount ||
           (code::is_vgpr(code) && processor.has(Feature::Vgprs1024));
  if (code < processor.sgprs) {
    return code + dwords <= processor.sgprs && (code & (scalar_alignment(dwords) - 1)) == 0;
  }
  if (code::is_inline(code)) return code != code::kInverseTwoPi || processor.has(Feature::Gfx8);
  return special_register_name(processor, code, dwords) != nullptr;
}

}  // namespace wavesmith
