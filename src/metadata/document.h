// A metadata document: the tree that YAML in a source and MessagePack in a note both stand for.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "support/byte_buffer.h"

namespace wavesmith::metadata {

/// A map's keys are ordered by kind first, as listed here.
enum class Kind : uint8_t { Negative, Unsigned, Nil, Boolean, Float, String, Binary, Array, Map };

/// Deeper documents are refused.
inline constexpr size_t kMaxDepth = 32;

struct Entry;

struct Node {
  static Node integer(uint64_t value);
  static Node boolean(bool value);
  static Node real(double value);

  /// The text must outlive the node: see Document::keep.
  static Node string(std::string_view text);

  bool is_integer() const { return kind == Kind::Unsigned || kind == Kind::Negative; }
  bool is_scalar() const { return kind != Kind::Array && kind != Kind::Map; }
  double as_real() const { return std::bit_cast<double>(bits); }

  /// The value of a key; null if there is none, or if this is not a map.
  const Node* find(const Node& key) const;
  const Node* find(std::string_view key) const;

  /// The value of a key, if it is there and of that kind.
  uint64_t integer_or(std::string_view key, uint64_t otherwise) const;
  std::string_view string_or(std::string_view key, std::string_view otherwise) const;

  /// The items of a key's array; none if it is not there.
  std::span<const Node> items_of(std::string_view key) const;

  /// The value of a key or an item, added as nil if it is missing. A node of another kind becomes
  /// a map or an array first.
  Node& at(const Node& key);
  Node& at(std::string_view key);
  Node& item(size_t index);

  void erase(std::string_view key);

  /// Restores the order of `entries` after direct changes. Returns a key that occurs twice, or
  /// null.
  const Node* sort_entries();

  Kind kind = Kind::Nil;
  uint64_t bits = 0;      ///< Of a number or a boolean.
  std::string_view text;  ///< Of a string or binary; of any other scalar, its spelling in YAML.
  const char* where = nullptr;  ///< In the YAML that it came from, if it did.
  std::vector<Node> items;
  std::vector<Entry> entries;  ///< In the order of their keys.
};

struct Entry {
  Node key;
  Node value;
};

// These make a Node, which Clang allows only once Entry is complete.
inline Node Node::integer(uint64_t value) { return {.kind = Kind::Unsigned, .bits = value}; }
inline Node Node::boolean(bool value) { return {.kind = Kind::Boolean, .bits = value}; }
inline Node Node::string(std::string_view text) { return {.kind = Kind::String, .text = text}; }
inline const Node* Node::find(std::string_view key) const { return find(string(key)); }
inline Node& Node::at(std::string_view key) { return at(string(key)); }

class Document {
 public:
  /// A copy that lasts as long as the document, followed by `padding` zeros.
  std::string_view keep(std::string_view text, size_t padding = 0);

  Node root;

 private:
  std::unique_ptr<std::pmr::monotonic_buffer_resource> strings_;
};

/// With the bytes that LLVM writes: each value in its shortest form.
Bytes to_msgpack(const Node& root);
void append_msgpack(ByteBuffer& out, const Node& node);

/// What precedes the items of an array or the entries of a map.
void append_msgpack_header(ByteBuffer& out, Kind kind, size_t count);

/// Strings point into `bytes`. Every map leaves out `unwanted_key`: ".args" is most of an HSA note.
/// Throws Error.
Document from_msgpack(ByteView bytes, std::string_view unwanted_key = {});

}  // namespace wavesmith::metadata
