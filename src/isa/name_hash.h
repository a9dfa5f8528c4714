// The hash under which isagen files mnemonics and symbols, and under which they are looked up.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/bytes.h"

namespace wavesmith {

inline constexpr unsigned kNameSlotBits = 13;
inline constexpr size_t kNameSlots = size_t{1} << kNameSlotBits;

/// The first slot to try; on a collision the name is in the next free one.
inline size_t name_slot(std::string_view name) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = name.size();
  const auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 29) ^ word) * kMultiplier; };
  if (name.size() >= 8) {
    for (size_t at = 0; at + 8 < name.size(); at += 8) mix(load<uint64_t>(&name[at]));
    mix(load<uint64_t>(&name[name.size() - 8]));
  } else if (name.size() >= 4) {
    mix(load<uint32_t>(name.data()) | uint64_t{load<uint32_t>(&name[name.size() - 4])} << 32);
  } else {
    for (const char letter : name) mix(static_cast<uint8_t>(letter));
  }
  return hash >> (64 - kNameSlotBits);
}

/// Each slot is zero, or one more than the index of an entry.
template <typename Entry>
const Entry* find_by_name(std::string_view name, const uint16_t* slots, const Entry* entries) {
  for (size_t slot = name_slot(name); slots[slot] != 0; slot = (slot + 1) % kNameSlots) {
    const Entry& entry = entries[slots[slot] - 1];
    if (entry.text.view() == name) return &entry;
  }
  return nullptr;
}

}  // namespace wavesmith
