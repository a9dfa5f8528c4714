// The hash under which isagen files mnemonics and symbols, and under which they are looked up.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/name_table.h"

namespace wavesmith {

inline constexpr size_t kNameSlots = 8192;

/// The first slot to try; on a collision the name is in the next free one.
inline size_t name_slot(NameKey key) { return key.hash() % kNameSlots; }

/// Each slot is zero, or one more than the index of an entry.
template <typename Entry>
const Entry* find_by_name(NameKey key, std::string_view name, const uint16_t* slots,
                          const Entry* entries) {
  for (size_t slot = name_slot(key); slots[slot] != 0; slot = (slot + 1) % kNameSlots) {
    const Entry& entry = entries[slots[slot] - 1];
    const std::string_view text = entry.text.view();
    if (text.size() == name.size() &&
        (text.size() <= NameKey::kShort ? NameKey::of_padded(text) == key : text == name))
      return &entry;
  }
  return nullptr;
}

}  // namespace wavesmith
