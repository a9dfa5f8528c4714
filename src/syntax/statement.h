// An instruction between its text and its bits, and the registers that it may call by name.
#pragma once

#include <optional>
#include <string_view>

#include "codec/arguments.h"
#include "syntax/candidates.h"

namespace wavesmith {

/// A whole instruction, or one half of a dual one.
struct Statement {
  Candidates candidates;
  Arguments arguments;
};

struct Statements {
  bool is_dual() const { return !second.candidates.empty(); }
  bool has_names() const;

  Statement first;
  Statement second;
};

/// What a name stands for: registers that have no numbers yet.
struct NamedRegisters {
  uint32_t number;  ///< Of the first, for Argument::set_named. The others follow it.
  unsigned count;
  unsigned stand_in;  ///< The code of s0, v0 or a0.
};

/// The names of the function that is being read.
class NameScope {
 public:
  virtual ~NameScope() = default;

  /// `word` lies in source text. May throw SourceError.
  virtual std::optional<NamedRegisters> find(std::string_view word) = 0;

  /// Is given each instruction that has a name among its operands, once it has been parsed.
  virtual void keep(const Statements& statements) = 0;
};

}  // namespace wavesmith
