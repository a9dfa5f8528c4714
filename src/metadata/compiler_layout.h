// Scans the YAML that compilers and generators print, and tells a builder what it finds.
//
// The layout is "---", then a key or a dash on each line, nested by indentation, then "...". A
// value is a run of harmless characters, quoted text without escapes, or a collection in brackets
// that ends on its line. Anything else, and any error, makes the scan give up; libyaml then reads
// the text, and words the error.
//
// A Builder has these members, where a Slot says where a value goes:
//
//   bool scalar(Slot, text, where)
//   Array open_array(Slot, where)     Slot item(Array&)                bool close(Array&)
//   Map open_map(Slot, where)         Slot entry(Map&, key, where)     bool close(Map&)
#pragma once

#include <optional>

#include "metadata/compiler_yaml.h"
#include "support/character_runs.h"

namespace wavesmith::metadata {

/// The lines between "---" and "..."; nothing unless only blanks stand around those.
std::optional<std::string_view> document_lines(std::string_view text);

/// Each `read_` function returns false to give up.
template <typename Builder>
class CompilerLayout {
 public:
  using Slot = typename Builder::Slot;

  /// `lines` is from `document_lines`, so the line of dots after them stops every scan.
  CompilerLayout(std::string_view lines, Builder& builder)
      : builder_(builder), next_(lines.data()), end_(lines.data() + lines.size()) {}

  bool read(Slot root) {
    begin_line();
    return read_block(root, 0) && next_ == end_;
  }

 private:
  /// YAML takes a longer key only in another notation.
  static constexpr ptrdiff_t kLongestKey = 1000;

  static constexpr CharacterRange kLower{'a', 'z'};
  static constexpr CharacterRange kUpper{'A', 'Z'};
  static constexpr CharacterRange kDigits{'0', '9'};
  static constexpr CharacterRange kUnderscore{'_'};
  static constexpr CharacterRange kDot{'.'};
  static constexpr CharacterRange kDashAndDot{'-', '.'};
  static constexpr CharacterRange kSpace{' '};

  struct Scalar {
    std::string_view text;
    const char* where = nullptr;
  };

  void skip_spaces() {
    if (*next_ == ' ') next_ = next_[1] == ' ' ? end_of_run<kSpace>(next_) : next_ + 1;
  }

  bool accept(char wanted) {
    if (*next_ != wanted) return false;
    ++next_;
    skip_spaces();
    return true;
  }

  /// Moves to the first word of this line, or of the next one that is not blank.
  void begin_line() {
    const char* line = next_;
    while (*(next_ = end_of_run<kSpace>(line)) == '\n') line = next_ + 1;
    line_ = line;
  }

  bool end_line() {
    if (*next_ != '\n') return false;
    ++next_;
    begin_line();
    return true;
  }

  /// Negative at the end, which closes every block.
  ptrdiff_t column() const { return next_ == end_ ? -1 : next_ - line_; }
  bool at_dash() const { return next_[0] == '-' && next_[1] == ' '; }
  bool at_quote() const { return *next_ == '\'' || *next_ == '"'; }

  bool read_quoted(std::string_view& text) {
    const char quote = *next_++;
    const char* const first = next_;
    while (*next_ >= ' ' && *next_ <= '~' && *next_ != quote && *next_ != '\\') ++next_;
    text = {first, next_};
    if (next_[0] != quote || next_[1] == quote) return false;
    ++next_;
    return true;
  }

  /// Passes the colon too. A plain key is one word, so an assembler cannot take it for a statement.
  [[gnu::always_inline]] bool read_key(Scalar& key) {
    key.where = next_;
    next_ = end_of_run<kLower, kUpper, kDigits, kUnderscore, kDot>(next_);
    key.text = {key.where, next_};
    if (key.text.empty() && !(at_quote() && read_quoted(key.text))) return false;
    skip_spaces();
    return next_[0] == ':' && (next_[1] == ' ' || next_[1] == '\n') &&
           next_ - key.where <= kLongestKey && accept(':');
  }

  [[gnu::always_inline]] bool read_value(Slot slot, size_t depth) {
    const char* const first = next_;
    const char* last = end_of_run<kLower, kUpper, kDigits, kUnderscore, kDashAndDot, kSpace>(first);
    if (last == first) return read_delimited(slot, depth);
    next_ = last;
    while (last[-1] == ' ') --last;
    if (*first == '-' && !kDigits.holds(first[1])) return false;
    return builder_.scalar(slot, {first, last}, first);
  }

  bool read_delimited(Slot slot, size_t depth) {
    if (depth + 1 >= kMaxDepth) return false;
    if (*next_ == '[') return read_bracketed_array(slot, depth);
    if (*next_ == '{') return read_bracketed_map(slot, depth);
    Scalar value{.where = next_};
    if (!at_quote() || !read_quoted(value.text)) return false;
    skip_spaces();
    return builder_.scalar(slot, value.text, value.where);
  }

  bool read_bracketed_array(Slot slot, size_t depth) {
    auto array = builder_.open_array(slot, next_);
    accept('[');
    for (bool more = *next_ != ']'; more; more = accept(',')) {
      if (!read_value(builder_.item(array), depth + 1)) return false;
    }
    return accept(']') && builder_.close(array);
  }

  bool read_bracketed_map(Slot slot, size_t depth) {
    auto map = builder_.open_map(slot, next_);
    accept('{');
    for (bool more = *next_ != '}'; more; more = accept(',')) {
      Scalar key;
      if (!read_key(key) || !read_value(builder_.entry(map, key.text, key.where), depth + 1)) {
        return false;
      }
    }
    return accept('}') && builder_.close(map);
  }

  /// An array or a map that takes whole lines.
  bool read_block(Slot slot, size_t depth) {
    if (at_dash()) return read_array(slot, depth);
    const ptrdiff_t indent = column();
    Scalar key;
    return read_key(key) && read_map(slot, key, indent, depth);
  }

  bool read_array(Slot slot, size_t depth) {
    if (depth + 1 >= kMaxDepth) return false;
    auto array = builder_.open_array(slot, next_);
    const ptrdiff_t indent = column();
    while (column() == indent && at_dash()) {
      accept('-');
      if (!read_item(builder_.item(array), depth + 1)) return false;
    }
    return column() <= indent && builder_.close(array);
  }

  /// What follows a dash.
  bool read_item(Slot slot, size_t depth) {
    if (at_dash()) return read_array(slot, depth);
    const char* const start = next_;
    if (Scalar key; read_key(key)) return read_map(slot, key, start - line_, depth);
    next_ = start;
    return read_value(slot, depth) && end_line();
  }

  /// Its first key has been read.
  bool read_map(Slot slot, Scalar key, ptrdiff_t indent, size_t depth) {
    if (depth + 1 >= kMaxDepth) return false;
    auto map = builder_.open_map(slot, key.where);
    do {
      const Slot value = builder_.entry(map, key.text, key.where);
      if (!end_line()) {
        if (!read_value(value, depth + 1) || !end_line()) return false;
      } else if (column() < indent + (at_dash() ? 0 : 1) || !read_block(value, depth + 1)) {
        return false;
      }
      if (column() != indent) return column() < indent && builder_.close(map);
    } while (read_key(key));
    return false;
  }

  Builder& builder_;
  const char* next_;
  const char* end_;
  const char* line_ = nullptr;
};

}  // namespace wavesmith::metadata
