// The layout: "---", then a key or a value on each line, nested by indentation and dashes, then
// "...". A scalar is a run of harmless characters, or is in single quotes.
#include "metadata/compiler_yaml.h"

#include <array>

#include "metadata/yaml.h"

namespace wavesmith::metadata {
namespace {

/// YAML takes a longer key only in another notation.
constexpr size_t kLongestKey = 1000;

constexpr auto kPlain = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("0123456789_.- ")) table[c] = true;
  for (char c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = true;
  return table;
}();

/// Each `read_` function returns false to give up.
class Reader {
 public:
  /// `copy` lasts as long as the document, and has a line of "..." in it to stop every scan.
  Reader(std::string_view source, std::string_view copy, size_t first, size_t last)
      : source_(source.data()), start_(copy.data()), next_(start_ + first), end_(start_ + last) {}

  bool read(Node& root) {
    begin_line();
    return read_block(root, 0) && next_ == end_;
  }

 private:
  void skip_spaces() {
    while (*next_ == ' ') ++next_;
  }

  void begin_line() {
    line_ = next_;
    skip_spaces();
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
  const char* place() const { return source_ + (next_ - start_); }

  bool read_scalar(Node& node) {
    const char* const where = place();
    const char* const first = next_;
    std::string_view text;
    if (*first == '\'') {
      do {
        ++next_;
      } while (*next_ >= ' ' && *next_ <= '~' && *next_ != '\'');
      if (*next_ != '\'') return false;
      text = {first + 1, next_++};
    } else {
      while (kPlain[static_cast<uint8_t>(*next_)]) ++next_;
      text = {first, next_};
      if (text.empty() || text.back() == ' ' || text.starts_with("...")) return false;
      if (text[0] == '-' && (first[1] < '0' || first[1] > '9')) return false;
    }
    const Node scalar = infer_scalar(text);
    node.kind = scalar.kind;
    node.bits = scalar.bits;
    node.text = text;
    node.where = where;
    return true;
  }

  /// A value that ends its line.
  bool read_inline(Node& node) {
    const std::string_view pair(next_, 2);
    if (pair != "[]" && pair != "{}") return read_scalar(node) && end_line();
    node.kind = pair == "[]" ? Kind::Array : Kind::Map;
    node.where = place();
    next_ += pair.size();
    return end_line();
  }

  bool read_block(Node& node, size_t depth) {
    if (depth + 1 >= kMaxDepth || next_ == end_) return false;
    if (at_dash()) return read_array(node, depth);
    const char* const first = next_;
    const bool has_key = read_scalar(node) && *next_ == ':';
    next_ = first;
    node.text = {};
    return has_key ? read_map(node, depth) : read_inline(node);
  }

  bool read_array(Node& array, size_t depth) {
    array.kind = Kind::Array;
    array.where = place();
    const ptrdiff_t indent = column();
    while (column() == indent && at_dash()) {
      ++next_;
      skip_spaces();
      if (!read_block(array.items.emplace_back(), depth + 1)) return false;
    }
    return column() < indent;
  }

  bool read_map(Node& map, size_t depth) {
    map.kind = Kind::Map;
    const ptrdiff_t indent = column();
    // Maps at one depth are mostly alike, so the last one's size is a good guess.
    map.entries.reserve(last_size_[depth]);
    while (column() == indent) {
      auto& [key, value] = map.entries.emplace_back();
      if (!read_scalar(key) || *next_++ != ':' || key.text.size() > kLongestKey) return false;
      if (*next_ == ' ') {
        skip_spaces();
        if (!read_inline(value)) return false;
      } else if (!end_line() || column() <= indent || !read_block(value, depth + 1)) {
        return false;
      }
    }
    last_size_[depth] = map.entries.size();
    return column() < indent && map.sort_entries() == nullptr;
  }

  const char* source_;
  const char* start_;
  const char* next_;
  const char* end_;
  const char* line_ = nullptr;
  std::array<size_t, kMaxDepth> last_size_{};
};

}  // namespace

std::optional<Document> read_compiler_yaml(std::string_view text) {
  constexpr std::string_view kOpening = "---\n";
  constexpr std::string_view kClosing = "\n...\n";
  const size_t opening = text.find_first_not_of('\n');
  const size_t closing = text.rfind(kClosing);
  if (closing == text.npos || !text.substr(opening).starts_with(kOpening) ||
      text.find_first_not_of(" \t\n", closing + kClosing.size()) != text.npos) {
    return std::nullopt;
  }
  Document document;
  Reader reader(text, document.keep(text), opening + kOpening.size(), closing + 1);
  if (!reader.read(document.root)) return std::nullopt;
  return document;
}

}  // namespace wavesmith::metadata
