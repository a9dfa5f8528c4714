// What one run of the assembler made of each line: instructions, values and places. Hovers and
// hints are answered from it. It is made apart from the findings, which would otherwise wait.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/liveness.h"
#include "lower/placed_name.h"
#include "lsp/build.h"
#include "lsp/index.h"
#include "lsp/waits.h"

namespace wavesmith::lsp {

/// One reading of a line. A line of a macro has one for each call. Sites are numbered in the order
/// in which they were read.
struct Site {
  const Text* text;  ///< Null if the line is in no file that was read.
  uint32_t line;
  uint32_t caller;  ///< The earlier site of the macro call, repeat or include; or kNone.
};

struct TracedInstruction {
  Instruction instruction;
  Target target;
  uint32_t site;

  std::string symbolic;  ///< The expression of its label or late literal.

  lower::PlacedNames names;  ///< Of its operands.

  // These are known only if an object was made.
  uint32_t function = kNone;  ///< In Trace::functions.
  uint64_t offset = 0;        ///< From that function's symbol.
  std::optional<analysis::LiveCounts> live;
};

/// A definition of a symbol.
struct TracedValue {
  uint32_t site;  ///< kNone if no line gives it, as for a predefined symbol.
  std::string text;
};

struct Trace {
  /// The text with which it was made, which may be older than the editor's; null if there is none.
  const Text* version_of(const Text& text) const;

  /// Those that these lines have led to, through macros and includes too.
  std::vector<const TracedInstruction*> instructions_of(const Text* text, uint32_t first_line,
                                                        uint32_t last_line) const;

  Texts texts;
  std::optional<Target> target;
  std::vector<Site> sites;
  std::vector<TracedInstruction> instructions;
  std::vector<std::string> functions;
  std::vector<InFlightAtWait> in_flight;  ///< Its indices are those of `instructions`.
  std::map<std::string, std::vector<TracedValue>, std::less<>> values;
};

/// Of a source that cannot be assembled, it has what came before the error.
Trace make_trace(Job job, const std::stop_token& stop);

}  // namespace wavesmith::lsp
