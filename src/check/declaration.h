// What a code object states about its kernels and shaders, for comparing with their code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/entry.h"
#include "object/format.h"

namespace wavesmith::check {

/// Figures that a kernel states twice, in its descriptor and in its metadata.
struct Figures {
  std::optional<uint64_t> vgprs;  ///< With the AGPRs, where both share one file.
  std::optional<uint64_t> sgprs;  ///< With vcc and the other reserved pairs.
  std::optional<uint64_t> lds_bytes;
  std::optional<uint64_t> scratch_bytes;
  std::optional<uint64_t> argument_bytes;
  std::optional<uint64_t> wave_size;
};

struct Declaration {
  const elf::Symbol* code = nullptr;
  uint64_t header_bytes = 0;  ///< From that symbol to the first instruction.
  Figures descriptor;         ///< Register counts are rounded up, as the hardware takes them.
  Figures metadata;
  std::optional<uint64_t> accum_offset;
  std::optional<bool> dynamic_stack;  ///< Absent where the format cannot say.
  std::optional<analysis::EntryState> entry;
};

/// Throws Error.
std::vector<Declaration> read_declarations(const elf::Object& object,
                                           const object::Identity& identity);

}  // namespace wavesmith::check
