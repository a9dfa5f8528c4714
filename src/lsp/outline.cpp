#include "lsp/outline.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "help/directives.h"
#include "help/instruction.h"
#include "isa/named_value.h"
#include "lsp/names.h"

namespace wavesmith::lsp {
namespace {

Range whole_lines(const Text& text, uint32_t first, uint32_t last) {
  return {{first, 0}, {last, static_cast<uint32_t>(text.line(last).size())}};
}

/// The labels that start a function, as directives around them tell.
std::unordered_set<std::string_view> function_labels(const Index& index) {
  std::unordered_set<std::string_view> names;
  for (size_t at = 0; at + 1 < index.tokens.size(); ++at) {
    const Token& head = index.tokens[at];
    if (head.kind != TokenKind::Head || index.tokens[at + 1].line != head.line) continue;
    const std::string_view directive = index.spelling(head);
    if (directive == ".amdhsa_kernel" || directive == ".amdgpu_hsa_kernel" ||
        (directive == ".type" && index.text.line(head.line).find("@function") != directive.npos)) {
      names.insert(index.spelling(index.tokens[at + 1]));
    }
  }
  return names;
}

/// The last instruction before the next function, or before a block that is no code.
uint32_t last_line_of(const Index& index, const Token& label,
                      const std::unordered_set<std::string_view>& functions) {
  uint32_t last = label.line;
  for (const Token* token = &label + 1; token != std::to_address(index.tokens.end()); ++token) {
    const bool opens_block = token->block != kNone && token->block != label.block &&
                             index.blocks[token->block].kind != BlockKind::Repeat &&
                             index.blocks[token->block].kind != BlockKind::Conditional;
    if (opens_block) break;
    if (token->defines == Definition::Label && functions.contains(index.spelling(*token))) break;
    if (token->kind == TokenKind::Head && index.spelling(*token)[0] != '.') last = token->line;
  }
  return last;
}

Colour colour_of(Definition definition) {
  switch (definition) {
    case Definition::Label:
    case Definition::Function: return Colour::Label;
    case Definition::Macro:
    case Definition::CMacro: return Colour::Macro;
    case Definition::Register: return Colour::NamedRegister;
    default: return Colour::Constant;
  }
}

class Painter {
 public:
  explicit Painter(const View& view) : view_(view), names_(defined_names(view.unit)) {
    for (const help::WordHelp& word : help::words()) words_.emplace(word.name, word.kind);
  }

  std::optional<Colour> paint(const Token& token) const {
    switch (token.kind) {
      case TokenKind::Comment: return Colour::Comment;
      case TokenKind::String:
      case TokenKind::Path: return Colour::String;
      case TokenKind::Number: return Colour::Number;
      case TokenKind::Register: return Colour::Register;
      case TokenKind::Keyword: return Colour::Modifier;
      case TokenKind::NumericLabel: return Colour::Label;
      case TokenKind::Parameter:
      case TokenKind::NamedArgument: return Colour::Parameter;
      case TokenKind::Fragment: return std::nullopt;
      case TokenKind::Head: return paint_head(view_.index().spelling(token));
      case TokenKind::Name:
      case TokenKind::MetadataName: break;
    }
    if (token.defines != Definition::None) return colour_of(token.defines);
    const std::optional<Colour> colour = paint_name(view_.index().spelling(token));
    return colour != Colour::NamedRegister && view_.index().is_subscripted(token) ? Colour::Register
                                                                                  : colour;
  }

 private:
  std::optional<Colour> paint_head(std::string_view word) const {
    const auto defined = names_.find(word);
    if (defined != names_.end() && is_macro(defined->second)) return Colour::Macro;
    if (word[0] == '.' || word[0] == '#') return Colour::Directive;
    if (help::find_instruction(word) != nullptr || words_.contains(word))
      return Colour::Instruction;
    return std::nullopt;
  }

  std::optional<Colour> paint_name(std::string_view word) const {
    if (const auto defined = names_.find(word); defined != names_.end()) {
      return colour_of(defined->second);
    }
    if (const auto known = words_.find(word); known != words_.end()) {
      return known->second == help::WordKind::Input ? Colour::Register : Colour::Constant;
    }
    if (view_.trace->values.contains(word)) return Colour::Constant;
    if (word == "off" || find_named(word) != nullptr) return Colour::Modifier;
    return std::nullopt;
  }

  const View& view_;
  std::unordered_map<std::string_view, Definition> names_;
  std::unordered_map<std::string_view, help::WordKind> words_;
};

using MaybeLive = std::optional<analysis::LiveCounts>;

void raise(MaybeLive& most, const MaybeLive& other) {
  if (!other) return;
  const analysis::LiveCounts old = most.value_or(analysis::LiveCounts());
  most = {std::max(old.sgprs, other->sgprs), std::max(old.vgprs, other->vgprs),
          std::max(old.agprs, other->agprs)};
}

std::vector<MaybeLive> most_live_on_each_line(const Trace& trace, const Text& traced) {
  std::vector<MaybeLive> by_site(trace.sites.size());
  for (const TracedInstruction& each : trace.instructions) raise(by_site[each.site], each.live);
  std::vector<MaybeLive> by_line(traced.line_count());
  for (size_t number = by_site.size(); number-- > 0;) {
    const Site& site = trace.sites[number];
    if (site.caller != kNone) raise(by_site[site.caller], by_site[number]);
    if (site.text == &traced && site.line < by_line.size())
      raise(by_line[site.line], by_site[number]);
  }
  return by_line;
}

}  // namespace

std::vector<OutlineEntry> outline_of(const Text& text) {
  const Index& index = text.index();
  const std::unordered_set<std::string_view> functions = function_labels(index);
  std::vector<OutlineEntry> entries;
  std::set<std::pair<size_t, std::string_view>> listed;
  for (const uint32_t number : index.definitions) {
    const Token& token = index.tokens[number];
    if (token.kind != TokenKind::Name) continue;
    OutlineEntry entry{index.spelling(token), token.defines, token.range(), token.range()};
    const bool is_inner = !entries.empty() && entries.back().extent.end >= token.range().end;
    if (!listed.emplace(is_inner ? entries.size() : 0, entry.name).second &&
        token.defines == Definition::Constant) {
      continue;
    }
    const bool opens_block = token.block != kNone && index.blocks[token.block].head + 1 == number;
    if (opens_block && !is_inner) {
      entry.extent = whole_lines(text, token.line, index.blocks[token.block].last_line);
    } else if (token.defines == Definition::Label && functions.contains(entry.name) && !is_inner) {
      entry.kind = Definition::Function;
      entry.extent = whole_lines(text, token.line, last_line_of(index, token, functions));
    }
    (is_inner ? entries.back().children : entries).push_back(std::move(entry));
  }
  return entries;
}

std::vector<ColouredToken> colours_of(const View& view, Range range) {
  const Painter painter(view);
  std::vector<ColouredToken> coloured;
  for (const Token& token : view.index().tokens) {
    if (token.range().end <= range.start || token.range().start >= range.end) continue;
    if (const std::optional<Colour> colour = painter.paint(token))
      coloured.push_back({&token, *colour});
  }
  return coloured;
}

std::vector<Hint> live_register_hints(const View& view, Range range) {
  const Text* traced = view.trace->version_of(*view.text);
  if (traced == nullptr) return {};
  const std::vector<MaybeLive> by_line = most_live_on_each_line(*view.trace, *traced);
  const LineMap to_traced(*view.text, *traced);
  std::vector<Hint> hints;
  for (uint32_t line = range.start.line; line <= range.end.line && line < view.text->line_count();
       ++line) {
    const uint32_t old_line = to_traced(line);
    const MaybeLive live = old_line == LineMap::kGone ? std::nullopt : by_line[old_line];
    if (!live) continue;
    const Position end = view.text->statement(line).end;
    if (end < range.start || end > range.end) continue;
    hints.push_back(
        {end, strformat("{} VGPR, {}{} SGPR", live->vgprs,
                        live->agprs != 0 ? strformat("{} AGPR, ", live->agprs) : "", live->sgprs)});
  }
  return hints;
}

}  // namespace wavesmith::lsp
