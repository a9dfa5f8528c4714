// The rows of the table of hazards in which an instruction can take part.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codec/instruction.h"

namespace wavesmith::help {

struct HazardHelp {
  std::string_view rule;
  bool is_trigger = false;  ///< It is the earlier of the two instructions.
  std::string needs;        ///< What must come between them, such as "4 wait states".
};

/// With any operands that one of the forms takes. LLVM's mere precautions are left out.
std::vector<HazardHelp> hazards_of(const Target& target, std::span<const Form* const> forms);

}  // namespace wavesmith::help
