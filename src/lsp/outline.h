// What an editor draws over a whole document: its symbols, its colours and its hints.
#pragma once

#include <string>
#include <vector>

#include "lsp/view.h"

namespace wavesmith::lsp {

struct OutlineEntry {
  std::string_view name;
  Definition kind;
  Range extent;
  Range name_range;
  std::vector<OutlineEntry> children;  ///< The labels and names within a function or a macro.
};

/// A symbol that is assigned several times is listed once.
std::vector<OutlineEntry> outline_of(const Text& text);

enum class Colour : uint8_t {
  Comment,
  String,
  Number,
  Directive,
  Instruction,
  Macro,
  Label,
  Parameter,
  Modifier,
  Constant,
  Register,
  NamedRegister,
};

struct ColouredToken {
  const Token* token;
  Colour colour;
};

/// In their order. A word that means nothing gets no colour.
std::vector<ColouredToken> colours_of(const View& view, Range range);

struct Hint {
  Position position;
  std::string label;
};

/// After each statement, how many registers are live before it; for a macro call, the most in it.
std::vector<Hint> live_register_hints(const View& view, Range range);

}  // namespace wavesmith::lsp
