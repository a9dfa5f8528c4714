// The forms that a mnemonic, with its suffix, can mean on the target.
#pragma once

#include <string_view>

#include "codec/arguments.h"
#include "isa/target.h"

namespace wavesmith {

/// In order of preference, and never empty.
using Candidates = SmallList<const Form*, 48>;

/// `mnemonic` is a view of the source. Throws a SourceError that says what is known of a mnemonic
/// that the target lacks.
void find_candidates(const Target& target, std::string_view mnemonic, Candidates& candidates);

constexpr std::string_view suffix_text(Suffix suffix) {
  switch (suffix) {
    case Suffix::E32: return "_e32";
    case Suffix::E64: return "_e64";
    case Suffix::Sdwa: return "_sdwa";
    case Suffix::Dpp: return "_dpp";
    case Suffix::E64Dpp: return "_e64_dpp";
    default: return "";
  }
}

}  // namespace wavesmith
