// Builds a document from libyaml's events, and types its scalars as LLVM does.
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "metadata/compiler_yaml.h"
#include "metadata/yaml.h"
#include "metadata/yaml_dialect.h"
#include "support/error.h"

namespace wavesmith::metadata {
namespace {

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  int radix = 10;
  if (text.size() > 1 && text[0] == '0') {
    const char prefix = text[1];
    radix = prefix == 'x' || prefix == 'X' ? 16 : prefix == 'b' || prefix == 'B' ? 2 : 8;
    text.remove_prefix(radix != 8 || prefix == 'o' ? 2 : 1);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, radix);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<Node> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::optional<uint64_t> magnitude = parse_unsigned(text.substr(negative ? 1 : 0));
  if (!magnitude || (negative && *magnitude > uint64_t{1} << 63)) return std::nullopt;
  if (!negative || *magnitude == 0) return Node::integer(*magnitude);
  return Node{.kind = Kind::Negative, .bits = -*magnitude};
}

std::optional<Node> parse_boolean(std::string_view text) {
  if (text != "true" && text != "false") return std::nullopt;
  return Node::boolean(text == "true");
}

std::optional<Node> parse_real(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return Node::real(value);
}

/// A quick test that spares most names and keys the attempts above.
bool may_be_number(std::string_view text) {
  const size_t start = text.starts_with('.') ? 1 : 0;
  if (text.size() <= start) return true;
  const char first = text[start];
  if (first <= '9') return true;
  const auto lower = [&](size_t at) { return text[at] | ' '; };
  return text.size() >= 3 && ((lower(0) == 'i' && lower(1) == 'n' && lower(2) == 'f') ||
                              (lower(0) == 'n' && lower(1) == 'a' && lower(2) == 'n'));
}

std::optional<Node> parse_tagged(std::string_view text, std::string_view tag) {
  if (tag == YAML_STR_TAG) return infer_scalar(text);  // to LLVM, !!str is the same as no tag
  if (tag == "!int") return parse_integer(text);
  if (tag == "!bool") return parse_boolean(text);
  if (tag == "!float") return parse_real(text);
  if (tag == "!nil") return Node{};
  return Node::string(text);
}

class Reader {
 public:
  Reader(std::string_view source, const Evaluator& evaluate)
      : source_(source),
        evaluate_(evaluate),
        standard_(to_standard_yaml(source)),
        line_end_(end_of_line(0)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, as_bytes(standard_).data(), standard_.size());
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Document read() {
    advance();
    if (advance() == YAML_DOCUMENT_START_EVENT) {
      advance();
      if (!at_omitted_value()) document_.root = read_node(0);
      advance();  // text that cannot follow the root shows only now
    }
    return std::move(document_);
  }

 private:
  size_t end_of_line(size_t start) const {
    return std::min(source_.find('\n', start), source_.size());
  }

  /// Marks come in order, so the lines are walked once.
  const char* locate(const yaml_mark_t& mark) {
    for (; line_ < mark.line && line_end_ < source_.size(); ++line_) {
      line_start_ = line_end_ + 1;
      line_end_ = end_of_line(line_start_);
    }
    return source_.data() + std::min(line_start_ + mark.column, line_end_);
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    yaml_mark_t mark = parser_.problem_mark;
    if (parser_.error == YAML_READER_ERROR) {
      const std::string_view before = std::string_view(standard_).substr(0, parser_.problem_offset);
      mark.line = std::ranges::count(before, '\n');
      mark.column = before.size() - (before.rfind('\n') + 1);
    }
    const char* where = locate(mark);
    const bool tab = where != source_.end() && *where == '\t';
    fail_at(where, "bad YAML: {}", tab ? "indent with spaces, not tabs" : parser_.problem);
  }

  bool at_omitted_value() const {
    const auto& scalar = event_.data.scalar;
    return event_.type == YAML_SCALAR_EVENT && scalar.length == 0 && scalar.tag == nullptr &&
           scalar.style == YAML_PLAIN_SCALAR_STYLE;
  }

  Node read_node(size_t depth) {
    const char* const where = locate(event_.start_mark);
    if (depth >= kMaxDepth) fail_at(where, "metadata nests at most {} levels deep", kMaxDepth);
    switch (event_.type) {
      case YAML_SCALAR_EVENT: return read_scalar(where);
      case YAML_SEQUENCE_START_EVENT: return read_array(where, depth);
      case YAML_MAPPING_START_EVENT: return read_map(where, depth);
      default: fail_at(where, "metadata cannot use YAML aliases");
    }
  }

  Node read_scalar(const char* where) {
    if (at_omitted_value()) return {.kind = Kind::Array, .where = where};
    const auto& scalar = event_.data.scalar;
    const std::string_view text = document_.keep(as_text({scalar.value, scalar.length}));
    const auto* const tag = reinterpret_cast<const char*>(scalar.tag);
    std::optional<Node> node = tag == nullptr ? infer_scalar(text) : parse_tagged(text, tag);
    if (!node) return read_expression({.text = text, .where = where}, tag);
    node->text = text;
    node->where = where;
    return std::move(*node);
  }

  Node read_expression(Node scalar, std::string_view tag) const {
    if (!evaluate_ || tag == "!float") {
      fail_at(scalar.where, "'{}' is not a value for the tag {}", scalar.text, tag);
    }
    evaluate_(scalar, tag == "!bool" ? Kind::Boolean : Kind::Unsigned);
    return scalar;
  }

  /// A key with a letter that only looks like another, or a dash that is none, would pass for an
  /// unknown key, and what it holds would be lost.
  Node read_key(size_t depth) {
    const bool is_plain =
        event_.type == YAML_SCALAR_EVENT && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    Node key = read_node(depth);
    if (!key.is_scalar()) fail_at(key.where, "a key must be a name or a number");
    if (is_plain && std::ranges::any_of(key.text, [](uint8_t byte) { return byte >= 0x80; })) {
      fail_at(key.where, "the key '{}' has a character outside ASCII; if that is meant, quote it",
              key.text);
    }
    return key;
  }

  Node read_array(const char* where, size_t depth) {
    Node array{.kind = Kind::Array, .where = where};
    while (advance() != YAML_SEQUENCE_END_EVENT) array.items.push_back(read_node(depth + 1));
    return array;
  }

  Node read_map(const char* where, size_t depth) {
    // Entries gather on a shared stack, so that each map is allocated once, at its final size.
    const auto first = static_cast<ptrdiff_t>(stack_.size());
    while (advance() != YAML_MAPPING_END_EVENT) {
      Node key = read_key(depth + 1);
      advance();
      Node value = read_node(depth + 1);
      stack_.push_back({std::move(key), std::move(value)});
    }
    Node map{.kind = Kind::Map, .where = where};
    map.entries.assign(std::move_iterator(stack_.begin() + first),
                       std::move_iterator(stack_.end()));
    stack_.resize(first);
    if (const Node* twin = map.sort_entries()) {
      fail_at(twin->where, "the key '{}' is already in this map", twin->text);
    }
    return map;
  }

  std::string_view source_;
  const Evaluator& evaluate_;
  std::string standard_;
  size_t line_ = 0;
  size_t line_start_ = 0;
  size_t line_end_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  Document document_;
  std::vector<Entry> stack_;
};

}  // namespace

Node infer_scalar(std::string_view text) {
  std::optional<Node> node = parse_boolean(text);
  if (!node && may_be_number(text)) {
    node = parse_integer(text);
    if (!node) node = parse_real(text);
  }
  return node ? std::move(*node) : Node::string(text);
}

bool stands_for_itself(std::string_view text) {
  return may_be_number(text) ? infer_scalar(text).kind == Kind::String : !parse_boolean(text);
}

Document from_yaml(std::string_view text) { return from_yaml_with_expressions(text, {}); }

Document from_yaml_with_expressions(std::string_view text, const Evaluator& evaluate) {
  std::optional<Document> document = read_compiler_yaml(text);
  return document ? std::move(*document) : from_any_yaml(text, evaluate);
}

Document from_any_yaml(std::string_view text, const Evaluator& evaluate) {
  return Reader(text, evaluate).read();
}

}  // namespace wavesmith::metadata
