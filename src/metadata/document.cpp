// Look-up and change in a document.
#include "metadata/document.h"

#include <algorithm>
#include <compare>

namespace wavesmith::metadata {
namespace {

bool key_less(const Node& left, const Node& right) {
  if (left.kind != right.kind) return left.kind < right.kind;
  switch (left.kind) {
    case Kind::String:
    case Kind::Binary: return left.text < right.text;
    case Kind::Float: return std::strong_order(left.as_real(), right.as_real()) < 0;
    default: return left.bits < right.bits;  // which also orders negatives among themselves
  }
}

auto place_of(auto& entries, const Node& key) {
  return std::ranges::lower_bound(entries, key, key_less, &Entry::key);
}

}  // namespace

Node Node::real(double value) {
  return {.kind = Kind::Float, .bits = std::bit_cast<uint64_t>(value)};
}

const Node* Node::find(const Node& key) const {
  const auto place = place_of(entries, key);
  return place == entries.end() || key_less(key, place->key) ? nullptr : &place->value;
}

uint64_t Node::integer_or(std::string_view key, uint64_t otherwise) const {
  const Node* value = find(key);
  return value != nullptr && value->kind == Kind::Unsigned ? value->bits : otherwise;
}

std::string_view Node::string_or(std::string_view key, std::string_view otherwise) const {
  const Node* value = find(key);
  return value != nullptr && value->kind == Kind::String ? value->text : otherwise;
}

std::span<const Node> Node::items_of(std::string_view key) const {
  const Node* value = find(key);
  return value != nullptr ? value->items : std::span<const Node>();
}

Node& Node::at(const Node& key) {
  if (kind != Kind::Map) *this = {.kind = Kind::Map};
  auto place = place_of(entries, key);
  if (place == entries.end() || key_less(key, place->key)) place = entries.insert(place, {key, {}});
  return place->value;
}

Node& Node::item(size_t index) {
  if (kind != Kind::Array) *this = {.kind = Kind::Array};
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

void Node::erase(std::string_view key) {
  if (find(key) != nullptr) entries.erase(place_of(entries, string(key)));
}

const Node* Node::sort_entries() {
  const auto first_out_of_order = [&] {
    return std::ranges::adjacent_find(entries, [](const Entry& left, const Entry& right) {
      return !key_less(left.key, right.key);
    });
  };
  if (first_out_of_order() == entries.end()) return nullptr;
  std::ranges::sort(entries, key_less, &Entry::key);
  const auto twin = first_out_of_order();
  if (twin == entries.end()) return nullptr;
  return std::less{}(twin[0].key.where, twin[1].key.where) ? &twin[1].key : &twin[0].key;
}

std::string_view Document::keep(std::string_view text, size_t padding) {
  if (text.empty()) return {};
  if (!strings_) strings_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
  auto* const copy = static_cast<char*>(strings_->allocate(text.size() + padding, 1));
  text.copy(copy, text.size());
  std::fill_n(copy + text.size(), padding, '\0');
  return {copy, text.size()};
}

}  // namespace wavesmith::metadata
