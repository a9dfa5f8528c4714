// Checks a document against a table of its keys.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "metadata/document.h"
#include "metadata/yaml.h"
#include "support/bits.h"

namespace wavesmith::metadata {

enum class Need : uint8_t { Optional, Required };

/// How many values a key has. Other values of the type are the length of an array.
enum class Count : uint8_t { One = 0, Two = 2, Three = 3, Many = 255 };

struct Key {
  std::string_view name;
  Kind kind;  ///< Unsigned stands for any integer.
  Need need = Need::Optional;
  Count count = Count::One;
  std::span<const std::string_view> choices;  ///< Of a string, if not empty: what it may be.
  std::span<const Key> keys;                  ///< Of a map.
  uint8_t width = 0;     ///< Of an integer, if not zero: the unsigned bits that hold it.
  uint64_t omitted = 0;  ///< In v2, the number that is left out when optional.

  bool allows(std::string_view text) const {
    return choices.empty() || std::ranges::find(choices, text) != choices.end();
  }
  bool allows_count(size_t items) const {
    return count == Count::Many || items == static_cast<size_t>(count);
  }
  bool has_room_for(const Node& integer) const {
    return width == 0 || (integer.kind != Kind::Negative && integer.bits <= low_mask(width));
  }
};

/// Null if there is none of this name.
inline const Key* find_key(std::span<const Key> keys, std::string_view name) {
  for (const Key& key : keys) {
    if (key.name == name) return &key;
  }
  return nullptr;
}

enum class UnknownKeys : uint8_t { Allowed, Refused };

/// Gives each scalar the kind that its key has, where its spelling allows that: `.name: 12` is a
/// string. Throws a SourceError that names the key. `owner` names the map in messages.
void apply_schema(Node& map, std::string_view owner, std::span<const Key> keys,
                  UnknownKeys unknown);

/// Evaluates the value, or each item of a list, if it is text that spells no number or boolean.
void evaluate_if_expression(Node& value, Kind kind, const Evaluator& evaluate);

/// Does so wherever the table has an integer or a boolean. Leaves all faults to `apply_schema`.
void evaluate_expressions(Node& map, std::span<const Key> keys, const Evaluator& evaluate);

}  // namespace wavesmith::metadata
