// The options of `check`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/program_code.h"

namespace wavesmith::check {

/// Whose rules apply where AMD's guide and LLVM differ.
enum class Standard : uint8_t {
  Amd,   ///< What only LLVM guards against is a warning.
  Llvm,  ///< What only LLVM guards against is an error.
};

struct Options {
  /// The rules to ignore. A name that ends in '*' matches by prefix.
  std::vector<std::string> allowed;

  /// The largest function, in bytes. A code object may have one finding for each 16 of them.
  uint64_t max_code_size = analysis::kDefaultMaxCodeSize;

  Standard standard = Standard::Amd;
  bool finds_needless = false;     ///< Surplus nops, and waits that are stronger than they must be.
  bool lists_every_place = false;  ///< Hazards with one cause are not folded: see repeats.h.
  unsigned threads = 1;            ///< For the functions of a code object. 0: one for each core.

  /// Adds to `allowed`. Throws Error if it matches no rule of `check` and none of `others`.
  void allow(const std::string& pattern, std::span<const std::string_view> others = {});
};

}  // namespace wavesmith::check
