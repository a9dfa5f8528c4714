#include "lsp/names.h"

#include <algorithm>
#include <set>

#include "help/instruction.h"
#include "support/error.h"
#include "syntax/cursor.h"

namespace wavesmith::lsp {
namespace {

/// A token that spells a name, or starts with it.
struct Occurrence {
  const Index& index() const { return text->index(); }
  uint32_t function() const { return index().enclosing(token->block, BlockKind::Function); }

  Mention mention(size_t size) const {
    const Position start = token->range().start;
    return {{text, {start, {start.line, start.column + static_cast<uint32_t>(size)}}},
            size == token->size ? token->defines : Definition::None};
  }

  SharedText text;
  const Token* token;
};

using Occurrences = std::vector<Occurrence>;

/// The assembler makes NAME.kd and the resource symbols from a function's name, and NAME.l is half
/// of a named register.
std::string_view without_suffix(std::string_view word) {
  constexpr std::string_view kSuffixes[] = {".kd",
                                            ".l",
                                            ".h",
                                            ".num_vgpr",
                                            ".num_agpr",
                                            ".numbered_sgpr",
                                            ".private_seg_size",
                                            ".uses_vcc",
                                            ".uses_flat_scratch",
                                            ".has_dyn_sized_stack",
                                            ".has_recursion",
                                            ".has_indirect_call",
                                            ".num_named_barrier"};
  const size_t dot = word.rfind('.');
  const bool has_suffix =
      dot != word.npos && dot != 0 && std::ranges::count(kSuffixes, word.substr(dot)) != 0;
  return has_suffix ? word.substr(0, dot) : word;
}

bool may_be_name(const Token& token) {
  return token.kind == TokenKind::Name || token.kind == TokenKind::Head ||
         token.kind == TokenKind::MetadataName;
}

bool is_local(Definition definition) { return definition >= Definition::Register; }

Occurrences occurrences_of(const Unit& unit, std::string_view name) {
  Occurrences found;
  for (const SharedText& text : unit) {
    const Index& index = text->index();
    for (const Token& token : index.tokens) {
      if (!may_be_name(token) || token.size < name.size()) continue;
      const std::string_view word = index.spelling(token);
      if (word.starts_with(name) && (word == name || without_suffix(word) == name)) {
        found.push_back({text, &token});
      }
    }
  }
  return found;
}

template <typename Test>
bool any_defines(const Occurrences& found, std::string_view name, Test test) {
  return std::ranges::any_of(found, [&](const Occurrence& each) {
    return each.token->size == name.size() && test(each.token->defines);
  });
}

bool is_defined(const Occurrences& found, std::string_view name) {
  return any_defines(found, name, [](Definition each) { return each != Definition::None; });
}

/// A macro and a symbol may share a name, and a mnemonic is neither.
void keep_namespace(Occurrences& found, std::string_view name, const Token& token) {
  const auto is_called = [](const Token& each) {
    return each.kind == TokenKind::Head || each.defines == Definition::Macro;
  };
  const bool has_macro = any_defines(found, name, is_macro);
  const bool has_symbol = any_defines(
      found, name, [](Definition each) { return each != Definition::None && !is_macro(each); });
  const bool has_code = any_defines(found, name, [](Definition each) {
    return each == Definition::Label || each == Definition::Function;
  });
  const bool is_register_file =
      is_register_name(strformat("{}0", name)) &&
      !any_defines(found, name, [](Definition each) { return each == Definition::Register; });
  const bool wants_macro = is_called(token);
  std::erase_if(found, [&](const Occurrence& each) {
    if (each.token->kind == TokenKind::MetadataName) return !has_code || wants_macro;
    if (is_register_file && each.index().is_subscripted(*each.token)) return true;
    if (has_macro) return has_symbol && is_called(*each.token) != wants_macro;
    return is_called(*each.token);
  });
}

/// A function's own names are apart from those of other functions, unless a macro mentions them:
/// it may be called from any.
void keep_scope(Occurrences& found, const Occurrence& start) {
  using Scope = std::pair<const Text*, uint32_t>;
  const auto scope_of = [](const Occurrence& each) {
    return Scope(each.text.get(), each.function());
  };
  std::set<Scope> owners;
  for (const Occurrence& each : found) {
    if (each.function() != kNone) {
      if (is_local(each.token->defines)) owners.insert(scope_of(each));
    } else if (each.index().enclosing(each.token->block, BlockKind::Macro) != kNone) {
      return;
    }
  }
  const bool is_own = owners.contains(scope_of(start));
  std::erase_if(found, [&](const Occurrence& each) {
    return is_own ? scope_of(each) != scope_of(start) : owners.contains(scope_of(each));
  });
}

std::vector<Mention> symbol_mentions(const Unit& unit, const Occurrence& start) {
  std::string_view name = start.index().spelling(*start.token);
  Occurrences found = occurrences_of(unit, name);
  if (name != without_suffix(name) && !is_defined(found, name)) {
    name = without_suffix(name);
    found = occurrences_of(unit, name);
  }
  keep_namespace(found, name, *start.token);
  keep_scope(found, start);
  if (std::ranges::count(found, start.token, &Occurrence::token) == 0) return {};
  std::vector<Mention> mentions;
  for (const Occurrence& each : found) mentions.push_back(each.mention(name.size()));
  return mentions;
}

/// The name of the macro whose parameter this is; empty for that of an .irp.
std::string_view macro_of(const Occurrence& parameter) {
  const Index& index = parameter.index();
  const Block& block = index.blocks[parameter.token->block];
  return block.kind == BlockKind::Macro ? index.spelling(index.tokens[block.head + 1]) : "";
}

std::optional<Occurrence> parameter_meant(const Unit& unit, const Occurrence& use) {
  const std::string_view name = use.index().spelling(*use.token);
  if (use.token->kind == TokenKind::Parameter) {
    const Token* found = use.index().parameter(use.token->block, name);
    return found == nullptr ? std::nullopt : std::optional(Occurrence{use.text, found});
  }
  const Token* head = use.index().head_before(use.token->range().start);
  if (head == nullptr) return std::nullopt;
  for (const auto& [text, token] : occurrences_of(unit, use.index().spelling(*head))) {
    if (token->defines != Definition::Macro) continue;
    if (const Token* found = text->index().parameter(token->block, name))
      return Occurrence{text, found};
  }
  return std::nullopt;
}

std::vector<Mention> parameter_mentions(const Unit& unit, const Occurrence& start) {
  const std::optional<Occurrence> definition = parameter_meant(unit, start);
  if (!definition) return {};
  const std::string_view name = definition->index().spelling(*definition->token);
  const std::string_view macro = macro_of(*definition);
  std::vector<Mention> mentions;
  for (const SharedText& text : unit) {
    const Index& index = text->index();
    std::string_view head;
    for (const Token& token : index.tokens) {
      if (token.kind == TokenKind::Head) head = index.spelling(token);
      const bool is_argument = token.kind == TokenKind::NamedArgument && head == macro;
      if ((!is_argument && token.kind != TokenKind::Parameter) || index.spelling(token) != name) {
        continue;
      }
      if (is_argument || index.parameter(token.block, name) == definition->token) {
        mentions.push_back({{text, token.range()}, token.defines});
      }
    }
  }
  return mentions;
}

/// `1f` is the next `1:` and `1b` the last, so a label's mentions lie between its two namesakes.
std::vector<Mention> numeric_mentions(const Occurrence& start) {
  const Index& index = start.index();
  const auto digits_of = [&](const Token& token) {
    return index.spelling(token).substr(0,
                                        token.size - (token.defines == Definition::None ? 1 : 0));
  };
  std::vector<std::pair<const Token*, int>> labels;  // Each with the number of its definition.
  int defined = 0;
  int wanted = 0;
  for (const Token& token : index.tokens) {
    if (token.kind != TokenKind::NumericLabel || digits_of(token) != digits_of(*start.token))
      continue;
    if (token.defines != Definition::None) ++defined;
    labels.emplace_back(&token, defined + (index.spelling(token).ends_with('f') ? 1 : 0));
    if (&token == start.token) wanted = labels.back().second;
  }
  std::vector<Mention> mentions;
  for (const auto& [token, number] : labels) {
    if (number == wanted) mentions.push_back({{start.text, token->range()}, token->defines});
  }
  return mentions;
}

std::vector<Mention> mentions_in(const Unit& unit, const Occurrence& start) {
  const TokenKind kind = start.token->kind;
  if (kind == TokenKind::NumericLabel) return numeric_mentions(start);
  if (kind == TokenKind::Parameter || kind == TokenKind::NamedArgument) {
    return parameter_mentions(unit, start);
  }
  return may_be_name(*start.token) ? symbol_mentions(unit, start) : std::vector<Mention>();
}

/// The innermost line of a site's trail that has the name as a word; or else the outermost line.
std::optional<Mention> traced_definition(const View& view, std::string_view name, uint32_t number) {
  std::optional<Mention> outermost;
  for (; number != kNone; number = view.trace->sites[number].caller) {
    const Site& site = view.trace->sites[number];
    if (site.text == nullptr) continue;
    const auto text = std::ranges::find(view.unit, site.text->path(), &Text::path);
    const uint32_t line = text == view.unit.end() ? kNone : LineMap(*site.text, **text)(site.line);
    if (line == LineMap::kGone) continue;
    const Index& index = (*text)->index();
    for (const Token& token : index.on_line(line)) {
      if (may_be_name(token) && index.spelling(token) == name) {
        return Mention{{*text, token.range()}, Definition::Constant};
      }
    }
    if (index.enclosing(index.block_at(line), BlockKind::Macro) == kNone) {
      return Mention{{*text, (*text)->statement(line)}, Definition::Constant};
    }
    outermost = Mention{{*text, (*text)->statement(line)}, Definition::Constant};
  }
  return outermost;
}

/// Throws Error if a name at this token cannot be spelled so.
void require_free(const Unit& unit, const Occurrence& at, const std::string& name) {
  const bool is_parameter =
      at.token->kind == TokenKind::Parameter || at.token->kind == TokenKind::NamedArgument;
  if (is_parameter) {
    const std::optional<Occurrence> old = parameter_meant(unit, at);
    if (!old || old->index().parameter(old->token->block, name) == nullptr) return;
    fail("there is already a parameter '{}'", name);
  }
  if (is_register_name(name)) fail("'{}' is a register", name);
  if (at.token->defines == Definition::Macro && help::find_instruction(name) != nullptr) {
    fail("a macro '{}' would take the place of the instruction", name);
  }
  Occurrences others = occurrences_of(unit, name);
  std::erase_if(others, [&](const Occurrence& other) {
    return is_local(other.token->defines) && other.function() != kNone && at.function() != kNone &&
           (other.text != at.text || other.function() != at.function());
  });
  if (is_defined(others, name)) fail("'{}' is already defined", name);
}

}  // namespace

std::vector<Mention> mentions_of(const View& view, const Token& token) {
  return mentions_in(view.unit, {view.text, &token});
}

std::vector<Mention> mentions_everywhere(Project& project, const View& view, const Token& token) {
  std::vector<Mention> mentions = mentions_of(view, token);
  std::set<std::pair<const Text*, Range>> known;
  std::map<SharedText, Position> seeds;  // A mention in each file that another source may include.
  const auto is_new = [&](const Mention& mention) {
    seeds.try_emplace(mention.place.text, mention.place.range.start);
    return known.emplace(mention.place.text.get(), mention.place.range).second;
  };
  std::erase_if(mentions, [&](const Mention& mention) { return !is_new(mention); });
  if (mentions.empty() || token.kind == TokenKind::NumericLabel) return mentions;

  std::vector<Unit> others;
  for (const SharedText& text : project.texts_near(*view.text)) {
    if (text == view.unit[0] || !text->may_include()) continue;
    others.push_back(project.unit_of(text));
  }
  const auto absorb = [&](const Unit& unit) {
    const auto shared =
        std::ranges::find_if(unit, [&](auto& text) { return seeds.contains(text); });
    if (shared == unit.end()) return false;
    const Occurrence start{*shared, (*shared)->index().token_at(seeds[*shared])};
    for (const Mention& mention : mentions_in(unit, start)) {
      if (is_new(mention)) mentions.push_back(mention);
    }
    return true;
  };
  while (std::erase_if(others, absorb) != 0) continue;
  return mentions;
}

std::vector<Mention> definitions_of(const View& view, const Token& token) {
  std::vector<Mention> found = mentions_of(view, token);
  if (found.empty()) return found;
  const std::string_view name = found[0].place.spelling();
  std::erase_if(found, [](const Mention& each) { return each.defines == Definition::None; });

  const Index& index = view.index();
  std::vector<Mention> own = found;
  std::erase_if(own, [&](const Mention& each) {
    const uint32_t function = index.enclosing(token.block, BlockKind::Function);
    return each.place.text != view.text || !is_local(each.defines) ||
           index.enclosing(index.block_at(each.place.range.start.line), BlockKind::Function) !=
               function;
  });
  if (!found.empty()) return own.empty() ? found : own;

  const auto values = view.trace->values.find(name);
  if (values == view.trace->values.end()) return found;
  if (auto traced = traced_definition(view, name, values->second[0].site)) found.push_back(*traced);
  return found;
}

Range renamed_range(const View& view, const Token& token) {
  if (token.kind == TokenKind::NumericLabel) fail("a numeric label cannot be renamed");
  const std::string_view word = view.index().spelling(token);
  const std::vector<Mention> definitions = definitions_of(view, token);
  if (definitions.empty()) fail("'{}' is not a name that this source defines", word);
  const std::string_view name = definitions[0].place.spelling();
  if (name != word && name != without_suffix(word)) {
    fail("a macro pastes '{}' together, so it cannot be renamed", word);
  }
  return Occurrence{view.text, &token}.mention(name.size()).place.range;
}

std::vector<Edit> rename(Project& project, const View& view, const Token& token,
                         const std::string& new_name) {
  if (view.text->spelling(renamed_range(view, token)) == new_name) return {};
  if (new_name.empty() || new_name == "." || !starts_identifier(new_name[0]) ||
      !std::ranges::all_of(new_name, continues_identifier)) {
    fail("'{}' is not a name: use letters, digits, '_', '.' and '$', with no digit first",
         new_name);
  }
  std::vector<Edit> edits;
  std::set<SharedText> checked;
  for (const auto& [place, defines] : mentions_everywhere(project, view, token)) {
    if (checked.insert(place.text).second) {
      const bool is_in_unit = std::ranges::count(view.unit, place.text) != 0;
      require_free(is_in_unit ? view.unit : project.unit_of(place.text),
                   {place.text, place.text->index().token_at(place.range.start)}, new_name);
    }
    edits.push_back({place, new_name});
  }
  return edits;
}

std::unordered_map<std::string_view, Definition> defined_names(const Unit& unit) {
  std::unordered_map<std::string_view, Definition> names;
  for (const SharedText& text : unit) {
    const Index& index = text->index();
    for (const uint32_t number : index.definitions) {
      const Token& token = index.tokens[number];
      if (token.kind == TokenKind::Name) names.emplace(index.spelling(token), token.defines);
    }
  }
  return names;
}

}  // namespace wavesmith::lsp
