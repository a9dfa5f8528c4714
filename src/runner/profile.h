// A profile as people read it: by instruction, by line of source and by loop.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/check.h"
#include "execute/observers/profile/estimate.h"
#include "runner/source_lines.h"

namespace wavesmith::runner {

/// Only what has run is listed.
struct Profile {
  using Counts = execute::profile::Counts;

  struct Instruction {
    uint64_t address = 0;      ///< In the code object,
    check::SharedName symbol;  ///< and from its function's symbol. Null outside any function.
    uint64_t offset = 0;
    std::string text;
    std::string names;           ///< Such as "x = v1", if the source calls registers by name.
    std::optional<size_t> line;  ///< In `lines`.
    Counts counts;
  };

  struct LineCounts {
    check::SharedName file;
    uint32_t number = 0;
    size_t first = 0;  ///< In `instructions`.
    Counts counts;
  };

  struct Loop {
    size_t header = 0;  ///< In `instructions`. Its executions are the loop's iterations.
    unsigned depth = 1;
    Counts counts;  ///< With the loops inside it, but not the functions that it calls.
  };

  /// The place in `instructions`; nothing if no instruction there has run.
  std::optional<size_t> find(uint64_t address) const;

  std::string kernel;
  Target target;
  uint64_t groups = 0;
  unsigned group_waves = 0;
  Counts total;
  execute::profile::Estimate estimate;

  std::vector<Instruction> instructions;  ///< By address.
  std::vector<LineCounts> lines;          ///< By file and number, as are the next.
  std::vector<LineCounts>
      expansions;           ///< Lines that call a macro or include a file, with all of it.
  std::vector<Loop> loops;  ///< By the address of the header.

  bool has_source = false;  ///< Otherwise any lines are from debug information.
  Bytes code_object;        ///< As it was run, which is after linking.
};

Profile describe_profile(const program::Program& program, const program::Kernel& kernel,
                         const execute::profile::Results& results,
                         const std::optional<Source>& source);

}  // namespace wavesmith::runner
