// Writes YAML with LLVM's layout and quoting. A v2 note holds this very text, which is why
// libyaml's emitter will not do.
#include <algorithm>
#include <array>

#include "metadata/yaml.h"
#include "support/format.h"

namespace wavesmith::metadata {
namespace {

/// Values line up after keys that are shorter than this.
constexpr size_t kKeyWidth = 16;

/// An array on one line breaks once it is past this column.
constexpr size_t kWrapColumn = 70;

constexpr bool is_one_of(char c, std::string_view set) { return std::ranges::count(set, c) != 0; }

constexpr auto kPlain = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("0123456789_-^., \t")) table[c] = true;
  for (char c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = true;
  return table;
}();

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](uint8_t byte) { return kPlain[byte]; });
}

bool is_control(char c) { return (c >= 0 && c < ' ' && c != '\t') || c == '\x7f'; }

/// True if standard YAML would read the text as something other than a string.
bool looks_typed(std::string_view text) {
  constexpr std::string_view kWords[] = {"null", "Null",  "NULL",  "true",  "True",
                                         "TRUE", "false", "False", "FALSE", ".inf",
                                         ".Inf", ".INF",  ".nan",  ".NaN",  ".NAN"};
  if (std::ranges::find(kWords, text) != std::end(kWords)) return true;
  return is_one_of(text[0], ".0123456789") && !stands_for_itself(text);
}

class Writer {
 public:
  Writer(Radix radix, bool v2) : radix_(radix), v2_(v2) {}

  std::string write(const Node& root) {
    out_ = "---\n";
    put_node(root, 0);
    out_ += "...\n";
    return std::move(out_);
  }

 private:
  bool fits_on_a_line(const Node& node) const {
    if (node.items.empty()) return node.entries.empty();
    return v2_ && node.items[0].is_integer();
  }

  /// The first line of the node continues the current one.
  void put_node(const Node& node, size_t indent) {
    if (fits_on_a_line(node)) {
      put_inline(node);
      out_ += '\n';
      return;
    }
    for (const Node& item : node.items) {
      if (&item != node.items.data()) out_.append(indent, ' ');
      out_ += "- ";
      put_node(item, indent + 2);
    }
    for (const Entry& entry : node.entries) {
      if (&entry != node.entries.data()) out_.append(indent, ' ');
      put_inline(entry.key);
      out_ += ':';
      if (fits_on_a_line(entry.value)) {
        const size_t width = entry.key.kind == Kind::String ? entry.key.text.size() : kKeyWidth;
        out_.append(width < kKeyWidth ? kKeyWidth - width : 1, ' ');
      } else {
        out_ += '\n';
        out_.append(indent + 2, ' ');
      }
      put_node(entry.value, indent + 2);
    }
  }

  void put_inline(const Node& node) {
    switch (node.kind) {
      case Kind::Negative: out_ += std::to_string(static_cast<int64_t>(node.bits)); break;
      case Kind::Unsigned:
        out_ += radix_ == Radix::Hexadecimal && node.bits != 0 ? strformat("{:#x}", node.bits)
                                                               : std::to_string(node.bits);
        break;
      case Kind::Nil: out_ += "!nil ''"; break;
      case Kind::Boolean: out_ += node.bits != 0 ? "true" : "false"; break;
      case Kind::Float: out_ += strformat("{:.16e}", node.as_real()); break;
      case Kind::String: put_string(node.text); break;
      case Kind::Binary: put_binary(node.text); break;
      case Kind::Array: put_flow_array(node); break;
      case Kind::Map: out_ += "{}"; break;
    }
  }

  size_t column() const { return out_.size() - out_.rfind('\n') - 1; }

  void put_flow_array(const Node& array) {
    const size_t start = column();
    out_ += array.items.empty() ? "[" : "[ ";
    for (const Node& item : array.items) {
      if (&item != array.items.data()) out_ += ", ";
      if (column() > kWrapColumn) out_.append("\n").append(start + 2, ' ');
      put_inline(item);
    }
    out_ += array.items.empty() ? "]" : " ]";
  }

  /// Only for people to read: YAML has no spelling that LLVM turns into MessagePack's binary type.
  void put_binary(std::string_view bytes) {
    out_ += "!binary '";
    for (const uint8_t byte : as_bytes(bytes)) out_ += strformat("{:02x}", byte);
    out_ += '\'';
  }

  void put_string(std::string_view text) {
    if (!v2_ && !stands_for_itself(text)) out_ += "!str ";
    if (!text.empty() && is_plain(text) && !is_one_of(text[0], " \t-,") &&
        !is_one_of(text.back(), " \t") && !looks_typed(text)) {
      out_ += text;
      return;
    }
    // Only double quotes hide a comment character from LLVM's lexer.
    const bool has_comment = text.find(';') != text.npos || text.find("//") != text.npos;
    const auto needs_escapes = [](char c) { return is_control(c) || (c & 0x80) != 0; };
    if (std::ranges::any_of(text, needs_escapes) || (has_comment && !v2_)) {
      return put_double_quoted(text);
    }
    out_ += '\'';
    for (const char c : text) out_.append(c == '\'' ? 2 : 1, c);
    out_ += '\'';
  }

  void put_double_quoted(std::string_view text) {
    constexpr std::string_view kEscaped("\"\\\0\a\b\t\n\v\f\r\x1b", 11);
    constexpr std::string_view kLetters = "\"\\0abtnvfre";
    out_ += '"';
    for (const char c : text) {
      if (const size_t index = kEscaped.find(c); index != kEscaped.npos) {
        out_ += {'\\', kLetters[index]};
      } else if (is_control(c)) {
        out_ += strformat("\\x{:02X}", static_cast<int>(c));
      } else {
        out_ += c;
      }
    }
    out_ += '"';
  }

  Radix radix_;
  bool v2_;
  std::string out_;
};

}  // namespace

std::string to_yaml(const Node& root, Radix radix) { return Writer(radix, false).write(root); }

std::string to_v2_yaml(const Node& root) { return Writer(Radix::Decimal, true).write(root); }

}  // namespace wavesmith::metadata
