// .if and its kin. Only branches being assembled are on the stack: a false one is passed at once.
#include <algorithm>

#include "assemble/preprocessor.h"
#include "syntax/expression_context.h"

namespace wavesmith::assemble {
namespace {

bool opens_conditional(uint64_t directive) {
  static constexpr auto kOpeners =
      [](auto... names) { return std::array{directive_code(names)...}; }(
          ".if", ".ifeq", ".ifne", ".ifge", ".ifgt", ".ifle", ".iflt", ".ifb", ".ifnb", ".ifc",
          ".ifnc", ".ifeqs", ".ifnes", ".ifdef", ".ifndef", ".ifnotdef");
  return static_cast<uint16_t>(directive) == directive_code(".if") &&
         std::ranges::find(kOpeners, directive) != kOpeners.end();
}

constexpr uint64_t kElse = directive_code(".else");
constexpr uint64_t kElseIf = directive_code(".elseif");
constexpr uint64_t kEndIf = directive_code(".endif");

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// `.ifc A, B` compares the two as they are written.
bool same_text(Cursor& cursor) {
  const std::string_view both = cursor.take_rest();
  const char* end = both.data() + both.size();
  const char* comma = both.data();
  for (; comma < end && *comma != ','; ++comma) {
    if (*comma == '"') comma = closing_quote(comma);
  }
  if (comma >= end) fail_at(end, "expected ','");
  return trimmed({both.data(), comma}) == trimmed({comma + 1, end});
}

bool same_strings(Cursor& cursor) {
  const std::string_view first = cursor.take_quoted();
  cursor.expect(',');
  return first == cursor.take_quoted();
}

/// A variable counts as defined only when what it stands for is.
bool is_defined(ExpressionContext& expressions, std::string_view name) {
  Symbol* symbol = expressions.find(name);
  if (symbol == nullptr || symbol->kind == Symbol::Kind::Common) return false;
  const Reduced value = expressions.reduce(*symbol);
  return value.plus == nullptr || value.minus != nullptr || value.plus->is_defined();
}

}  // namespace

template <typename Test>
void Preprocessor::open_conditional(Test test) {
  conditionals_.push_back({statement_});
  bool holds = false;
  try {
    holds = test();
    cursor_.expect_end();
  } catch (const SourceError&) {
    skip_to_live_branch(true);  // Either branch might only add errors that follow from this one.
    throw;
  }
  if (!holds) skip_to_live_branch(false);
}

void Preprocessor::add_conditional_directives() {
  const auto add_test = [this](std::string_view name, auto test) {
    add(name, [this, test](Cursor&) { open_conditional([&] { return test(*this); }); });
  };
  const auto compare = [&](std::string_view name, Operator op) {
    add_test(name, [op](Preprocessor& self) {
      return apply(op, parse_absolute(self.cursor_, self.expressions_), 0) != 0;
    });
  };
  compare(".if", Operator::NotEqual);
  compare(".ifne", Operator::NotEqual);
  compare(".ifeq", Operator::Equal);
  compare(".ifge", Operator::GreaterOrEqual);
  compare(".ifgt", Operator::Greater);
  compare(".ifle", Operator::LessOrEqual);
  compare(".iflt", Operator::Less);
  for (const bool wanted : {true, false}) {
    const auto defined = [wanted](Preprocessor& self) {
      return is_defined(self.expressions_, self.cursor_.take_name()) == wanted;
    };
    add_test(wanted ? ".ifdef" : ".ifndef", defined);
    if (!wanted) add_test(".ifnotdef", defined);
    add_test(wanted ? ".ifb" : ".ifnb",
             [wanted](Preprocessor& self) { return self.cursor_.take_rest().empty() == wanted; });
    add_test(wanted ? ".ifc" : ".ifnc",
             [wanted](Preprocessor& self) { return same_text(self.cursor_) == wanted; });
    add_test(wanted ? ".ifeqs" : ".ifnes",
             [wanted](Preprocessor& self) { return same_strings(self.cursor_) == wanted; });
  }
  add(".elseif", [this](Cursor&) { leave_taken_branch(false); });
  add(".else", [this](Cursor&) { leave_taken_branch(true); });
  add(".endif", [this](Cursor&) { close_conditional(); });
}

/// Leaves the cursor on the line that opens the branch to assemble, or on the .endif.
void Preprocessor::skip_to_live_branch(bool already_taken) {
  size_t depth = 0;
  for (const char* start = line_after(cursor_); start < frame_end_;) {
    Cursor line(start);
    const char* where = line.position();
    const uint64_t word = take_directive_code(line);
    if (opens_conditional(word)) {
      ++depth;
    } else if (word == kEndIf && depth-- == 0) {
      cursor_ = line;
      return close_conditional();
    } else if (depth == 0 && (word == kElse || word == kElseIf)) {
      cursor_ = line;
      if (conditionals_.back().seen_else) fail_at(where, "this follows the .else of its .if");
      conditionals_.back().seen_else = word == kElse;
      if (!already_taken && (word == kElse || parse_absolute(cursor_, expressions_) != 0)) return;
    }
    start = line_after(start, line);
  }
  next_line_ = frame_end_;
  const char* opener = conditionals_.back().where;
  conditionals_.pop_back();
  fail_at(opener, "there is no .endif to match this");
}

void Preprocessor::leave_taken_branch(bool is_else) {
  if (conditionals_.empty()) fail("there is no .if before this");
  if (conditionals_.back().seen_else) fail("this follows the .else of its .if");
  if (is_else) cursor_.expect_end();
  conditionals_.back().seen_else = is_else;
  skip_to_live_branch(true);
}

void Preprocessor::close_conditional() {
  if (conditionals_.empty()) fail("there is no .if to end");
  conditionals_.pop_back();
}

void Preprocessor::check_balance() const {
  if (!conditionals_.empty()) {
    fail_at(conditionals_.back().where, "there is no .endif to match this");
  }
}

}  // namespace wavesmith::assemble
