// The words that can stand at the cursor, on this processor.
#pragma once

#include <string>
#include <vector>

#include "lsp/view.h"

namespace wavesmith::lsp {

enum class CandidateKind : uint8_t {
  Instruction,
  Directive,
  Modifier,
  Value,
  Register,
  Macro,
  Label,
  Constant,
  Parameter,
};

struct Candidate {
  std::string label;
  CandidateKind kind;
  std::string detail;
};

struct Completion {
  Range replaced;  ///< What has been typed of the word.
  std::vector<Candidate> candidates;
};

/// Those that start with the first letter that was typed, and have the others in their order.
Completion complete(const View& view, Position cursor);

}  // namespace wavesmith::lsp
