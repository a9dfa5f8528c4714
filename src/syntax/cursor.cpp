#include "syntax/cursor.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace wavesmith {
namespace {

constexpr std::string_view kEscapeLetters = "bfnrt\"\\";
constexpr std::string_view kEscapedBytes = "\b\f\n\r\t\"\\";

/// Reads the escape after a backslash, and moves `next` past it.
char take_escape(const char*& next) {
  const char* backslash = next - 1;
  unsigned value = 0;
  if ((*next | ' ') == 'x') {
    // Any number of digits may follow; the last two count.
    const char* digits = ++next;
    next += std::strspn(next, "0123456789abcdefABCDEF");
    if (next == digits) fail_at(backslash, "expected hexadecimal digits after '\\x'");
    std::from_chars(std::max(digits, next - 2), next, value, 16);
  } else if (*next >= '0' && *next <= '7') {
    next = std::from_chars(next, next + 3, value, 8).ptr;
    if (value > UINT8_MAX) fail_at(backslash, "an octal escape can be at most \\377");
  } else {
    const size_t index = kEscapeLetters.find(*next++);
    if (index == std::string_view::npos) fail_at(backslash, "unknown escape '\\{}'", next[-1]);
    return kEscapedBytes[index];
  }
  return static_cast<char>(value);
}

}  // namespace

// An unclosed comment is left in place, for whoever reads on to stumble over and report.
const char* Cursor::skip_block_comments(const char* position) {
  while (position[0] == '/' && position[1] == '*') {
    const char* close = std::strstr(position + 2, "*/");
    if (close == nullptr) break;
    position = close + 2 + std::strspn(close + 2, " \t");
  }
  return position;
}

std::string_view Cursor::take_name() {
  const char* start = next_;
  std::string_view name;
  if (peek() == '"') {
    name = take_quoted();
  } else if (starts_identifier(peek()) || (peek() == '$' && continues_identifier(peek(1)))) {
    name = {start, identifier_end(start)};
    advance(name.size());
  }
  if (name.empty()) fail_at(start, "expected a name");
  return name;
}

std::string_view Cursor::take_quoted() {
  if (peek() != '"') fail_at(next_, "expected a string in double quotes");
  const std::string_view inside(next_ + 1, closing_quote(next_));
  if (peek(inside.size() + 1) != '"') fail_at(next_, "the string has no closing quote");
  advance(inside.size() + 2);
  return inside;
}

std::string Cursor::take_string() {
  const std::string_view inside = take_quoted();
  std::string bytes;
  for (const char* next = inside.data(); next < inside.data() + inside.size();) {
    const char c = *next++;
    bytes += c == '\\' ? take_escape(next) : c;
  }
  return bytes;
}

std::string_view Cursor::take_rest() {
  const char* start = next_;
  const char* end = next_;
  while (!at_end()) {
    end = next_ + 1;
    if (peek() == '"') {
      end = closing_quote(next_);
      if (*end == '"') ++end;
    } else if (peek() == '\'' && peek(1) != '\n' && peek(2) == '\'') {
      end += 2;
    }
    seek(end);
  }
  return {start, end};
}

const char* closing_quote(const char* quote) {
  const char* next = quote + 1;
  while (*next != '"' && *next != '\n') next += next[0] == '\\' && next[1] != '\n' ? 2 : 1;
  return next;
}

std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    if (const size_t index = kEscapedBytes.find(c); index != std::string_view::npos) {
      text += {'\\', kEscapeLetters[index]};
    } else if (c >= ' ' && c <= '~') {
      text += c;
    } else {
      text += strformat("\\{:03o}", static_cast<uint8_t>(c));
    }
  }
  return text + '"';
}

}  // namespace wavesmith
