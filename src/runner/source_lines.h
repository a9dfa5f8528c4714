// Traces the instructions of a run back to the source that the kernel was assembled from.
#pragma once

#include <functional>
#include <map>

#include "assemble/assemble.h"
#include "lower/placed_name.h"
#include "program/program.h"

namespace wavesmith::runner {

struct Source {
  const InputFile& file;
  const assemble::Options& options;
};

struct SourceLine {
  Diagnostic where;                  ///< With its macro trail, and no message.
  std::vector<std::string> allowed;  ///< What its `wavesmith: allow` comments name.
  lower::PlacedNames names;          ///< Of its named registers.

  /// It belongs to the same statement as the instruction before, such as an inserted wait.
  bool continues = false;
};

/// By the address of the instruction in the linked code object.
using SourceLines = std::map<uint64_t, SourceLine>;

/// Objects keep neither lines nor macro trails, so this assembles the source again. Instructions
/// from other objects of the link have no entry. Without `is_wanted`, all the others have one.
SourceLines source_lines(const program::Program& linked, const Source& source,
                         const std::function<bool(uint64_t address)>& is_wanted = {});

}  // namespace wavesmith::runner
