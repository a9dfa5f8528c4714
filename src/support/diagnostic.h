// Errors and warnings as data, and as the text that a terminal shows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wavesmith {

enum class Severity : uint8_t { Warning, Error };

/// A message and its place. Lines and columns count from 1; line 0 means the file as a whole.
struct Remark {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string message;
  std::string excerpt;  ///< The line, after macro substitution; of a long one, only a part.
  uint32_t caret = 0;   ///< The offset of the place within `excerpt`.
};

struct Diagnostic : Remark {
  Severity severity = Severity::Error;
  std::vector<Remark> notes;  ///< The macro calls and includes that led here, innermost first.
};

/// "FILE:LINE:COL: error: ...", the excerpt and a caret, then each note likewise.
std::string render(const Diagnostic& diagnostic);

}  // namespace wavesmith
