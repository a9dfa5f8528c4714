// A code object as source that `as` rebuilds. See docs/editing-binaries.md.
#pragma once

#include <string>

#include "disassemble/common.h"

namespace wavesmith::disassemble {

struct SourceOptions {
  SymbolFilter wanted;      ///< Gives only these functions, and what they use.
  bool keep_debug = false;  ///< Includes the .debug sections, as data.
  bool portable = false;    ///< Keeps unused bits as data, which any assembler rebuilds.
  unsigned threads = 1;     ///< 0: one for each core.
};

struct Source {
  std::string text;

  /// Why the text does not rebuild the file exactly; empty if it does, or if it is only a part.
  std::string fault;
};

/// The source of a whole file is proved to rebuild it before it is returned: see draft.h.
Source make_source(const Program& program, const SourceOptions& options = {});

}  // namespace wavesmith::disassemble
