// A hash table from names to things that carry their own name.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "support/bytes.h"

namespace wavesmith {

/// What it takes to find a name. Most names are hashed and compared without a loop or a call.
class NameKey {
 public:
  /// A name up to this long is held whole. Of a longer one, a digest is.
  static constexpr size_t kShort = 16;

  NameKey() = default;

  static NameKey of(std::string_view name) {
    if (name.size() > kShort) return digest_of(name);
    std::array<char, kShort> padded{};
    std::ranges::copy(name, padded.begin());
    return of_padded({padded.data(), name.size()});
  }

  /// Faster, where `kShort` bytes can be read from the start of the name, as in source text.
  [[gnu::always_inline]] static NameKey of_padded(std::string_view name) {
    return name.size() > kShort ? digest_of(name) : of_short(name);
  }

  /// The same, for a name known to be no longer than `kShort`.
  [[gnu::always_inline]] static NameKey of_short(std::string_view name) {
    static constexpr std::array<uint64_t, 4> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, 0, 0};
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + kShort - name.size();
    return {word(name, 0) & load<uint64_t>(mask), word(name, 8) & load<uint64_t>(mask + 8)};
  }

  uint64_t hash() const { return mix(low_, high_); }
  friend uint64_t hash_of_padded(std::string_view text);
  bool operator==(const NameKey&) const = default;

 private:
  NameKey(uint64_t low, uint64_t high) : low_(low), high_(high) {}

  static uint64_t word(std::string_view name, size_t at) {
    const char* text = name.data();
    return load<uint64_t>(text + at);
  }

  /// The two halves of a wide product, folded together. The constants are arbitrary.
  static uint64_t mix(uint64_t a, uint64_t b) {
    const __uint128_t product = __uint128_t{a ^ 0x9e3779b97f4a7c15} * (b ^ 0xd6e8feb86659fd93);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }

  [[gnu::noinline]] static NameKey digest_of(std::string_view name) {
    const size_t last = name.size() - kShort;
    uint64_t digest = name.size();
    for (size_t at = 0; at < last; at += kShort)
      digest = mix(word(name, at) ^ digest, word(name, at + 8));
    return {word(name, last) ^ digest, word(name, last + 8)};
  }

  uint64_t low_ = 0;
  uint64_t high_ = 0;
};

/// For text as long as a line. Up to four chunks it takes no branch on the length, since the chunks
/// may overlap.
[[gnu::always_inline]] inline uint64_t hash_of_padded(std::string_view text) {
  constexpr size_t kChunk = NameKey::kShort;
  constexpr size_t kUsualSize = 4 * kChunk;
  const size_t first_size = std::min(text.size(), kChunk);
  const size_t last = text.size() - first_size;
  uint64_t rest = last;
  const auto add_chunk = [&](size_t start) __attribute__((always_inline)) {
    const size_t at = std::min(start, last);
    rest += NameKey::mix(NameKey::word(text, at) + start, NameKey::word(text, at + 8));
  };
#pragma GCC unroll 3
  for (size_t start = kChunk; start < kUsualSize; start += kChunk) add_chunk(start);
  for (size_t start = kUsualSize; start < text.size(); start += kChunk) add_chunk(start);
  const uint64_t rest_counts = 0 - static_cast<uint64_t>(last != 0);
  return NameKey::of_short({text.data(), first_size}).hash() + (rest & rest_counts);
}

/// `T` has a `name` that is a string_view. The table does not own its entries.
template <typename T>
class NameTable {
 public:
  /// `capacity` is a power of two.
  explicit NameTable(size_t capacity = 64) : slots_(capacity), mask_(capacity - 1) {}

  [[gnu::always_inline]] T* find(NameKey key, std::string_view name) const {
    return slots_[index_of(key, name)].entry;
  }
  T* find(std::string_view name) const { return find(NameKey::of(name), name); }

  /// Takes the place of any entry of the same name.
  void insert(NameKey key, T& entry) {
    if (count_ * 2 >= mask_) grow();
    Slot& slot = slots_[index_of(key, entry.name)];
    if (slot.entry == nullptr) ++count_;
    slot = {key, &entry};
  }
  void insert(T& entry) { insert(NameKey::of(entry.name), entry); }

 private:
  struct Slot {
    NameKey key;
    T* entry = nullptr;
  };

  [[gnu::always_inline]] size_t index_of(NameKey key, std::string_view name) const {
    for (size_t index = key.hash();; ++index) {
      const Slot& slot = slots_[index & mask_];
      if (slot.entry == nullptr) return index & mask_;
      if (slot.key == key && slot.entry->name.size() == name.size() &&
          (name.size() <= NameKey::kShort || slot.entry->name == name)) {
        return index & mask_;
      }
    }
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 4));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.entry == nullptr) continue;
      size_t index = slot.key.hash();
      while (slots_[index & mask_].entry != nullptr) ++index;
      slots_[index & mask_] = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t mask_;
  size_t count_ = 0;
};

}  // namespace wavesmith
