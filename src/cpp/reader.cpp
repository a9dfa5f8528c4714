// Files and directives. Conditionals are in conditionals.cpp.
#include "cpp/reader.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace wavesmith::cpp {
namespace {

/// What an #include or a #line counts as, in bytes of expansion, besides its text.
constexpr uint64_t kCostOfInclusion = 4096;

/// Enough for a file's name or a message: a backslash stands for the character after it.
std::string unescaped(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) result += text[text[i] == '\\' ? ++i : i];
  return result;
}

}  // namespace

void Reader::start_text(const std::string& name, std::string_view text) {
  open(headers_.add(InputFile::copy_of(name, text), false), std::nullopt);
}

void Reader::start_forced_include(const std::string& name) {
  // As if a file in the working directory included it.
  const std::optional<FoundHeader> found = headers_.find({.text = name}, {}, false);
  if (!found) fail("cannot find '{}', which -include names", name);
  open(*found, std::nullopt);
}

void Reader::start_main_file(const InputFile& source) {
  // The text in hand may differ from the file of that name, so it is not known by its real path.
  open(headers_.add(source, false), std::nullopt, true);
}

void Reader::open(FoundHeader source, std::optional<Place> from, bool is_main_file) {
  Header& header = *source.header;
  if (header.is_once_only) return;
  const bool is_repeat = std::exchange(header.was_included, true);
  if (from) state_.charge(*from, kCostOfInclusion + (is_repeat ? header.file->text.size() : 0));
  const uint32_t inclusion = state_.map().add_inclusion({.file = header.file,
                                                         .name = source.path,
                                                         .included_from = from,
                                                         .is_main_file = is_main_file});
  files_.push_back({std::move(source), Lexer(header.file->text, inclusion), is_repeat});
}

Token Reader::next() {
  while (!files_.empty()) {
    const Token token = lexer().next();
    if (token.kind == Kind::End) {
      const std::vector<Conditional>& unclosed = files_.back().conditionals;
      if (!unclosed.empty()) fail_at(unclosed.back().place, "there is no #endif to match this");
      files_.pop_back();
      continue;
    }
    if (files_.back().is_repeat) state_.charge(token.place, sizeof token);
    if (at_line_start_ && token.is_hash() && run_directive()) continue;
    at_line_start_ = token.kind == Kind::Newline;
    return token;
  }
  return {};
}

bool Reader::next_is_open_parenthesis() const {
  if (files_.empty()) return false;
  for (Lexer ahead = files_.back().lexer;;) {
    if (const Token token = ahead.next(); token.kind != Kind::Newline) return token.is("(");
  }
}

/// After a '#'. False if no directive follows, and the line is a comment for the assembler.
bool Reader::run_directive() {
  using Handler = void (Reader::*)(const Token&);
  static constexpr std::pair<std::string_view, Handler> kDirectives[] = {
      {"define", &Reader::define},          {"undef", &Reader::undefine},
      {"include", &Reader::include},        {"include_next", &Reader::include},
      {"import", &Reader::include},         {"if", &Reader::open_conditional},
      {"ifdef", &Reader::open_conditional}, {"ifndef", &Reader::open_conditional},
      {"elif", &Reader::leave_branch},      {"elifdef", &Reader::leave_branch},
      {"elifndef", &Reader::leave_branch},  {"else", &Reader::leave_branch},
      {"endif", &Reader::leave_branch},     {"line", &Reader::set_line},
      {"error", &Reader::report},           {"warning", &Reader::report},
      {"embed", &Reader::report},           {"pragma", &Reader::pragma},
      {"ident", &Reader::ignore},           {"sccs", &Reader::ignore}};
  Lexer ahead = lexer();
  const Token name = ahead.next();
  const auto* found = std::ranges::find_if(
      kDirectives, [&](const auto& entry) { return name.is_word(entry.first); });
  if (found == std::end(kDirectives) && !name.ends_line()) return false;
  lexer() = ahead;
  if (!name.ends_line()) (this->*found->second)(name);
  return true;
}

Reader::DirectiveLine Reader::take_line() {
  DirectiveLine line;
  for (line.end = lexer().next(); !line.end.ends_line(); line.end = lexer().next()) {
    if (files_.back().is_repeat) state_.charge(line.end.place, sizeof(Part));
    line.tokens.push_back(line.end);
  }
  return line;
}

Token Reader::take_macro_name() {
  const Token name = lexer().next();
  if (name.kind != Kind::Identifier) fail_at(name.place, "expected a macro's name");
  return name;
}

void Reader::expect_end(const Token& directive) {
  const Tokens rest = take_line().tokens;
  if (rest.empty()) return;
  state_.warn(rest[0].place,
              strformat("the rest of the line after #{} is ignored", directive.text));
}

void Reader::ignore(const Token& /*directive*/) { take_line(); }

void Reader::define(const Token& /*directive*/) {
  const Token name = take_macro_name();
  if (name.text == "defined") fail_at(name.place, "'defined' cannot be a macro's name");
  if (files_.back().is_repeat) state_.charge(name.place, sizeof(Macro));
  const DirectiveLine line = take_line();
  Macro macro = Macro::parse(name, line.tokens);
  macro.allowance = line.end.text;
  const Macro* old = state_.find(name.text);
  if (old != nullptr && old->spelling != macro.spelling) {
    state_.warn(name.place, strformat("the macro '{}' is redefined", name.text));
  }
  state_.define(std::move(macro));
}

void Reader::undefine(const Token& directive) {
  state_.bind(take_macro_name().text, nullptr);
  expect_end(directive);
}

void Reader::include(const Token& directive) {
  const DirectiveLine line = take_line();
  expander_.enter_directive(line.tokens, line.end.place);
  const HeaderName name = HeaderName::read(expander_);
  if (const Token extra = expander_.next(); extra.kind != Kind::End) {
    state_.warn(extra.place, "the rest of the line after the file's name is ignored");
  }
  expander_.leave_directive();

  if (const uint64_t limit = state_.request().limits.include_depth; files_.size() > limit) {
    fail_at(name.place, "includes nest deeper than {}; --max-include-depth raises that", limit);
  }
  const std::optional<FoundHeader> found =
      headers_.find(name, files_.back().source, directive.text == "include_next");
  if (!found) fail_at(name.place, "cannot find '{}'; -I adds a directory to search", name.text);
  const bool is_import = directive.text == "import";
  if (!is_import || !found->header->was_included) open(*found, name.place);
  found->header->is_once_only |= is_import;
}

void Reader::set_line(const Token& directive) {
  const DirectiveLine line = take_line();
  expander_.enter_directive(line.tokens, line.end.place);
  const Token number = expander_.next();
  const Token name = expander_.next();
  expander_.leave_directive();

  uint32_t next_line = 0;
  const auto [end, error] = std::from_chars(number.text.begin(), number.text.end(), next_line);
  if (error != std::errc() || end != number.text.end()) {
    fail_at(number.place, "expected a line's number");
  }
  Inclusion renumbered = state_.map().inclusion(directive.place);
  renumbered.line_shift = next_line - (state_.map().position(line.end.place).physical_line + 1);
  if (name.kind == Kind::String) {
    renumbered.name = unescaped(name.unquoted());
  } else if (name.kind != Kind::End) {
    fail_at(name.place, "expected a file's name in quotes");
  }
  state_.charge(directive.place, renumbered.name.size() + sizeof renumbered);
  lexer().set_inclusion(state_.map().add_inclusion(std::move(renumbered)));
}

void Reader::report(const Token& directive) {
  if (directive.text == "embed") fail_at(directive.place, "#embed is not supported; use .incbin");
  const std::string_view text = lexer().take_raw_line();
  const std::string message = text.empty() ? strformat("#{}", directive.text) : std::string(text);
  if (directive.text == "error") fail_at(directive.place, "{}", message);
  state_.warn(directive.place, message);
}

/// One that is not known here is ignored, as in a compiler.
void Reader::pragma(const Token& /*directive*/) {
  const Tokens words = take_line().tokens;
  if (words.empty()) return;
  const Token& first = words[0];
  if (first.is_word("once")) files_.back().source.header->is_once_only = true;
  if (first.is_word("push_macro") || first.is_word("pop_macro")) save_or_restore_macro(words);

  std::string message;
  for (const Token& word : words) {
    if (word.kind == Kind::String) message += unescaped(word.unquoted());
  }
  const auto is_of_gcc = [&](std::string_view name) {
    return words.size() > 1 && first.is_word("GCC") && words[1].is_word(name);
  };
  if (is_of_gcc("error")) fail_at(first.place, "{}", message);
  if (is_of_gcc("warning") || first.is_word("message")) state_.warn(first.place, message);
}

void Reader::save_or_restore_macro(const Tokens& pragma) {
  if (pragma.size() < 4 || !pragma[1].is("(") || pragma[2].kind != Kind::String) {
    fail_at(pragma[0].place, "expected {}(\"NAME\")", pragma[0].text);
  }
  const std::string_view name = pragma[2].unquoted();
  std::vector<Macro*>& saved = saved_macros_[name];
  if (pragma[0].text == "push_macro") return saved.push_back(state_.find(name));
  if (saved.empty()) return state_.warn(pragma[2].place, "this macro was not pushed");
  state_.bind(name, saved.back());
  saved.pop_back();
}

}  // namespace wavesmith::cpp
