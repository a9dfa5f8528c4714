// #if and its relatives.
#include <cstdint>
#include <vector>

#include "cpp/condition.h"
#include "cpp/reader.h"

namespace wavesmith::cpp {
namespace {

bool opens_conditional(const Token& name) {
  return name.is_word("if") || name.is_word("ifdef") || name.is_word("ifndef");
}

bool ends_branch(const Token& name) {
  return name.is_word("elif") || name.is_word("elifdef") || name.is_word("elifndef") ||
         name.is_word("else") || name.is_word("endif");
}

/// The offset of the name of the directive that ends this branch, or else of the end of the file.
uint32_t end_of_branch(Lexer lexer) {
  size_t depth = 0;
  for (Token token = lexer.next(); token.kind != Kind::End; token = lexer.next()) {
    if (token.is_hash()) {
      token = lexer.next();
      if (depth == 0 && ends_branch(token)) return token.place.offset;
      if (opens_conditional(token)) ++depth;
      if (token.is_word("endif")) --depth;
    }
    while (!token.ends_line()) token = lexer.next();
  }
  return lexer.place().offset;
}

}  // namespace

void Reader::open_conditional(const Token& directive) {
  const bool is_taken = holds(directive);
  files_.back().conditionals.push_back({directive.place, is_taken});
  if (!is_taken) skip_branch();
}

void Reader::leave_branch(const Token& directive) {
  if (files_.back().conditionals.empty()) {
    fail_at(directive.place, "there is no #if for this #{}", directive.text);
  }
  if (!enters_branch(directive)) skip_branch();
}

/// Reads a directive that ends a branch. True if the lines after it are to be read.
bool Reader::enters_branch(const Token& directive) {
  std::vector<Conditional>& conditionals = files_.back().conditionals;
  if (directive.text == "endif") {
    expect_end(directive);
    conditionals.pop_back();
    return true;
  }
  Conditional& open = conditionals.back();
  if (open.seen_else) fail_at(directive.place, "#{} cannot follow #else", directive.text);
  open.seen_else = directive.text == "else";
  if (open.was_taken) {
    take_line();
    return false;
  }
  if (open.seen_else) expect_end(directive);
  open.was_taken = open.seen_else || holds(directive);
  return open.was_taken;
}

bool Reader::holds(const Token& directive) {
  if (directive.text.ends_with("def")) {
    const bool is_defined = state_.is_defined(take_macro_name());
    expect_end(directive);
    return is_defined != directive.text.ends_with("ndef");
  }
  const DirectiveLine line = take_line();
  expander_.enter_directive(line.tokens, line.end.place);
  const bool result = evaluate_condition(state_, expander_, [&](const HeaderName& name, bool next) {
    return headers_.find(name, files_.back().source, next).has_value();
  });
  expander_.leave_directive();
  return result;
}

/// Passes lines up to a branch that is taken, the #endif, or the end of the file.
void Reader::skip_branch() {
  OpenFile& file = files_.back();
  for (;;) {
    const auto [end, is_new] = file.source.header->branch_ends.try_emplace(lexer().place().offset);
    if (is_new) end->second = end_of_branch(lexer());
    lexer().seek(end->second);
    const Token directive = lexer().next();
    if (file.is_repeat) state_.charge(directive.place, sizeof directive);
    if (directive.kind == Kind::End || enters_branch(directive)) return;
  }
}

}  // namespace wavesmith::cpp
