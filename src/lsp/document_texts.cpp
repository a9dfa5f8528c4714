#include "lsp/document_texts.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace wavesmith::lsp {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

void append_utf8(unsigned code, std::string& text) {
  constexpr unsigned kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads[more] | code >> 6 * more);
  while (more-- > 0) text += static_cast<char>(0x80 | (code >> 6 * more & 0x3f));
}

/// Takes a \uXXXX whose value is from `least` to `greatest`.
std::optional<unsigned> take_unit(std::string_view& rest, unsigned least, unsigned greatest) {
  constexpr size_t kSize = 6;
  if (!rest.starts_with("\\u") || rest.size() < kSize) return std::nullopt;
  unsigned unit = 0;
  const char* end = rest.data() + kSize;
  if (std::from_chars(rest.data() + 2, end, unit, 16).ptr != end) return std::nullopt;
  if (unit < least || unit > greatest) return std::nullopt;
  rest.remove_prefix(kSize);
  return unit;
}

/// `rest` starts with a backslash. Half of a surrogate pair becomes U+FFFD.
bool take_escape(std::string_view& rest, std::string& text) {
  constexpr std::string_view kLetters = "nt\"\\/rbf";
  constexpr std::string_view kMeanings = "\n\t\"\\/\r\b\f";
  if (rest.size() > 1 && rest[1] != 'u') {
    const auto* letter = std::ranges::find(kLetters, rest[1]);
    if (letter == kLetters.end()) return false;
    text += kMeanings[letter - kLetters.begin()];
    rest.remove_prefix(2);
    return true;
  }
  constexpr unsigned kHigh = 0xd800;
  constexpr unsigned kLow = 0xdc00;
  constexpr unsigned kLastLow = 0xdfff;
  const std::optional<unsigned> unit = take_unit(rest, 0, 0xffff);
  if (!unit) return false;
  unsigned code = *unit;
  if (code >= kHigh && code <= kLastLow) {
    const std::optional<unsigned> low =
        code < kLow ? take_unit(rest, kLow, kLastLow) : std::nullopt;
    code = low ? 0x10000 + ((code - kHigh) << 10) + (*low - kLow) : 0xfffd;
  }
  append_utf8(code, text);
  return true;
}

/// `rest` starts after the opening quote, and is left after the closing one.
std::optional<std::string> take_string(std::string_view& rest) {
  std::string text;
  for (size_t quote = rest.find('"'); quote != rest.npos; quote = rest.find('"')) {
    const char* end = rest.data() + quote;
    while (rest.data() <= end) {
      const std::string_view run(rest.data(), end);
      const std::string_view plain = run.substr(0, run.find('\\'));
      text += plain;
      rest.remove_prefix(plain.size());
      if (plain.size() == run.size()) {
        rest.remove_prefix(1);
        return text;
      }
      if (!take_escape(rest, text)) return std::nullopt;
    }
  }
  return std::nullopt;
}

/// Where the contents of the next string under the key "text" start; npos if there is none. Within
/// a string, the key's quotes would be escaped.
size_t find_text(std::string_view message) {
  constexpr std::string_view kKey = "\"text\"";
  for (size_t key = message.find(kKey); key != message.npos; key = message.find(kKey, key + 1)) {
    const size_t colon = message.find_first_not_of(kBlanks, key + kKey.size());
    if (colon == message.npos || message[colon] != ':') continue;
    const size_t quote = message.find_first_not_of(kBlanks, colon + 1);
    if (quote != message.npos && message[quote] == '"') return quote + 1;
  }
  return message.npos;
}

}  // namespace

SplitMessage split_off_texts(std::string_view message) {
  SplitMessage split;
  for (size_t start = find_text(message); start != message.npos; start = find_text(message)) {
    std::string_view after = message.substr(start);
    std::optional<std::string> text = take_string(after);
    if (!text) break;
    split.rest.append(message.substr(0, start)).append(std::to_string(split.texts.size())) += '"';
    split.texts.push_back(std::move(*text));
    message = after;
  }
  split.rest += message;
  return split;
}

}  // namespace wavesmith::lsp
