// Definitions, references and renaming. Names are matched by their spelling, within the reach that
// the language gives them: a whole source with its includes, one .function, or one macro.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "lsp/view.h"

namespace wavesmith::lsp {

struct Mention {
  Place place;
  Definition defines = Definition::None;
};

/// Of the name at this token, in the view's unit. Empty if the token is no name.
std::vector<Mention> mentions_of(const View& view, const Token& token);

/// Also in the other sources that share a file in which it is mentioned.
std::vector<Mention> mentions_everywhere(Project& project, const View& view, const Token& token);

/// For a name that only a macro's expansion defines, the calls that do so.
std::vector<Mention> definitions_of(const View& view, const Token& token);

/// The part of the token that a renaming would replace. Throws Error if there is none.
Range renamed_range(const View& view, const Token& token);

/// Throws Error if the new name is not valid, or is taken.
std::vector<Edit> rename(Project& project, const View& view, const Token& token,
                         const std::string& new_name);

/// What each name is first defined as in the unit, apart from parameters.
std::unordered_map<std::string_view, Definition> defined_names(const Unit& unit);

inline bool is_macro(Definition definition) {
  return definition == Definition::Macro || definition == Definition::CMacro;
}

}  // namespace wavesmith::lsp
