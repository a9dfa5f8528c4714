// Builds a document from the compilers' layout.
#include "metadata/compiler_yaml.h"

#include "metadata/compiler_layout.h"
#include "metadata/yaml.h"

namespace wavesmith::metadata {
namespace {

class TreeBuilder {
 public:
  using Slot = Node*;

  struct Array {
    Node* node;
  };

  struct Map {
    Node* node;
  };

  /// The scan runs over `copy`, and places are given in `source`.
  TreeBuilder(const char* source, const char* copy) : source_(source), copy_(copy) {}

  bool scalar(Node* node, std::string_view text, const char* where) const {
    const Node inferred = infer_scalar(text);
    start(node, inferred.kind, where);
    node->bits = inferred.bits;
    node->text = text;
    return true;
  }

  Array open_array(Node* node, const char* where) const {
    return {start(node, Kind::Array, where)};
  }
  static Node* item(Array& array) { return &array.node->items.emplace_back(); }
  static bool close(Array& /*array*/) { return true; }

  Map open_map(Node* node, const char* where) {
    node->entries.reserve(last_size_[++open_maps_]);
    return {start(node, Kind::Map, where)};
  }

  Node* entry(Map& map, std::string_view key, const char* where) const {
    Entry& added = map.node->entries.emplace_back();
    scalar(&added.key, key, where);
    return &added.value;
  }

  bool close(Map& map) {
    last_size_[open_maps_--] = map.node->entries.size();
    return map.node->sort_entries() == nullptr;
  }

 private:
  Node* start(Node* node, Kind kind, const char* where) const {
    node->kind = kind;
    node->where = source_ + (where - copy_);
    return node;
  }

  const char* source_;
  const char* copy_;
  size_t open_maps_ = 0;
  /// Maps at one depth are mostly alike, so the last one's size is a good guess.
  std::array<size_t, kMaxDepth> last_size_{};
};

}  // namespace

std::optional<std::string_view> document_lines(std::string_view text) {
  constexpr std::string_view kOpening = "---\n";
  constexpr std::string_view kClosing = "\n...";
  const size_t first = text.find_first_not_of('\n');
  if (first == text.npos) return std::nullopt;
  const size_t end = text.find_last_not_of(" \t\n") + 1;
  const std::string_view document = text.substr(first, end - first);
  if (!document.starts_with(kOpening) || !document.ends_with(kClosing) ||
      !text.substr(end).starts_with('\n')) {
    return std::nullopt;
  }
  return std::string_view(document.begin() + kOpening.size(), document.end() - kClosing.size() + 1);
}

std::optional<Document> read_compiler_yaml(std::string_view text) {
  const std::optional<std::string_view> lines = document_lines(text);
  if (!lines) return std::nullopt;
  Document document;
  const std::string_view copy = document.keep(text, kYamlPadding);
  TreeBuilder builder(text.data(), copy.data());
  CompilerLayout layout(copy.substr(lines->data() - text.data(), lines->size()), builder);
  if (!layout.read(&document.root)) return std::nullopt;
  return document;
}

}  // namespace wavesmith::metadata
