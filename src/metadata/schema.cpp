// The check of a document against its table of keys.
#include "metadata/schema.h"

#include <algorithm>

#include "metadata/yaml.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/spelling.h"

namespace wavesmith::metadata {
namespace {

[[noreturn]] void refuse_choice(const Node& node, const Key& key) {
  NearestName nearest(node.text);
  std::string all;
  for (const std::string_view choice : key.choices) {
    nearest.consider(choice);
    all.append(all.empty() ? "" : "|").append(choice);
  }
  fail_at(node.where, "'{}' is not a value of {}{}", node.text, key.name,
          nearest.best().empty() ? "; it takes " + all : nearest.hint());
}

void check_value(Node& node, const Key& key, UnknownKeys unknown) {
  if (key.kind == Kind::Map) return apply_schema(node, key.name, key.keys, unknown);
  if (key.kind == Kind::String) {
    if (!node.is_scalar() || node.kind == Kind::Nil) {
      fail_at(node.where, "{} must be a string", key.name);
    }
    node.kind = Kind::String;
    if (!key.allows(node.text)) refuse_choice(node, key);
    return;
  }
  if (node.kind == Kind::String) {
    const Node inferred = infer_scalar(node.text);
    node.kind = inferred.kind;
    node.bits = inferred.bits;
  }
  if (key.kind == Kind::Boolean) {
    if (node.kind != Kind::Boolean) fail_at(node.where, "{} must be true or false", key.name);
  } else if (!node.is_integer()) {
    fail_at(node.where, "{} must be an integer", key.name);
  } else if (!key.has_room_for(node)) {
    fail_at(node.where, "{} must be from 0 to {}", key.name, low_mask(key.width));
  }
}

void check_values(Node& node, const Key& key, UnknownKeys unknown) {
  if (key.count == Count::One) return check_value(node, key, unknown);
  if (node.kind != Kind::Array) fail_at(node.where, "{} must be a list", key.name);
  if (!key.allows_count(node.items.size())) {
    fail_at(node.where, "{} must have {} items, not {}", key.name, static_cast<size_t>(key.count),
            node.items.size());
  }
  for (Node& item : node.items) check_value(item, key, unknown);
}

[[noreturn]] void refuse_unknown(const Node& name, std::string_view owner,
                                 std::span<const Key> keys) {
  NearestName nearest(name.text);
  for (const Key& key : keys) nearest.consider(key.name);
  fail_at(name.where, "unknown key '{}' in {}{}", name.text, owner, nearest.hint());
}

[[noreturn]] void refuse_missing(const Node& map, std::string_view owner, std::span<const Key> keys,
                                 const Key& missing) {
  NearestName nearest(missing.name);
  for (const Entry& entry : map.entries) {
    if (find_key(keys, entry.key.text) == nullptr) nearest.consider(entry.key.text);
  }
  if (!nearest.best().empty()) {
    for (const Entry& entry : map.entries) {
      if (entry.key.text == nearest.best()) refuse_unknown(entry.key, owner, keys);
    }
  }
  fail_at(map.where, "the required key {} is missing from {}", missing.name, owner);
}

}  // namespace

void evaluate_if_expression(Node& value, Kind kind, const Evaluator& evaluate) {
  for (Node& item : value.items) evaluate_if_expression(item, kind, evaluate);
  if (value.kind == Kind::String && stands_for_itself(value.text)) {
    evaluate(value, kind);
  }
}

void evaluate_expressions(Node& map, std::span<const Key> keys, const Evaluator& evaluate) {
  for (Node& item : map.items) evaluate_expressions(item, keys, evaluate);
  for (auto& [name, value] : map.entries) {
    if (value.is_scalar() && value.kind != Kind::String) continue;
    const Key* key = find_key(keys, name.text);
    if (key == nullptr || key->kind == Kind::String) continue;
    key->kind == Kind::Map ? evaluate_expressions(value, key->keys, evaluate)
                           : evaluate_if_expression(value, key->kind, evaluate);
  }
}

void apply_schema(Node& map, std::string_view owner, std::span<const Key> keys,
                  UnknownKeys unknown) {
  if (map.kind != Kind::Map) fail_at(map.where, "expected keys and values in {}", owner);
  uint64_t seen = 0;
  for (Entry& entry : map.entries) {
    if (const Key* key = find_key(keys, entry.key.text)) {
      seen |= uint64_t{1} << (key - keys.data());
      check_values(entry.value, *key, unknown);
    } else if (unknown == UnknownKeys::Refused) {
      refuse_unknown(entry.key, owner, keys);
    }
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].need == Need::Required && (seen >> i & 1) == 0) {
      refuse_missing(map, owner, keys, keys[i]);
    }
  }
}

}  // namespace wavesmith::metadata
