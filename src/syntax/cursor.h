// A position within one statement of source text. There is no token stream: each parser asks for
// what it expects next.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/error.h"

namespace wavesmith {

/// Text under a Cursor ends with a newline, and this many more bytes can be read after it.
inline constexpr size_t kSourcePadding = 64;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
constexpr bool starts_identifier(char c) { return is_letter(c) || c == '_' || c == '.'; }

inline constexpr auto kContinuesIdentifier = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c) {
    table[static_cast<uint8_t>(c)] = starts_identifier(c) || is_digit(c) || c == '$' || c == '?';
  }
  return table;
}();

constexpr bool continues_identifier(char c) {
  return kContinuesIdentifier[static_cast<uint8_t>(c)];
}

/// Always rests on something significant: blanks and block comments are skipped on arrival.
class Cursor {
 public:
  explicit Cursor(const char* position) { seek(position); }

  const char* position() const { return next_; }
  char peek(size_t ahead = 0) const { return next_[ahead]; }

  void seek(const char* position) {
    while (*position == ' ' || *position == '\t') ++position;
    next_ = position;
    if (position[0] == '/' && position[1] == '*') [[unlikely]] {
      skip_block_comment();
    }
  }

  void advance(size_t count = 1) { seek(next_ + count); }

  /// True at the end of the line, or at a comment that runs to it.
  bool at_end() const {
    const char c = peek();
    return c == '\n' || c == ';' || c == '\r' || (c == '/' && peek(1) == '/');
  }

  bool accept(char wanted) {
    if (peek() != wanted) return false;
    advance();
    return true;
  }

  void expect(char wanted) {
    if (!accept(wanted)) fail_at(next_, "expected '{}'", wanted);
  }

  /// Empty if no identifier starts here.
  std::string_view peek_identifier() const {
    if (!starts_identifier(peek())) return {};
    const char* end = next_ + 1;
    while (continues_identifier(*end)) ++end;
    return {next_, end};
  }

  std::string_view take_identifier() {
    const std::string_view identifier = peek_identifier();
    advance(identifier.size());
    return identifier;
  }

  bool accept_word(std::string_view word) {
    if (std::string_view(next_, word.size()) != word || continues_identifier(peek(word.size()))) {
      return false;
    }
    advance(word.size());
    return true;
  }

 private:
  void skip_block_comment();

  const char* next_ = nullptr;
};

}  // namespace wavesmith
