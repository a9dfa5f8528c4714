// A hash table from names to things that carry their own name.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "support/bytes.h"

namespace wavesmith {

/// A name, with what it takes to find it quickly.
class NameKey {
 public:
  /// Names up to this long are told apart by `head` and `tail` alone.
  static constexpr size_t kShort = 16;

  NameKey() = default;

  [[gnu::always_inline]] explicit NameKey(std::string_view name) {
    const char* text = name.data();
    const size_t size = name.size();
    uint64_t middle = size;
    if (size >= 8) {
      head_ = load<uint64_t>(text);
      tail_ = load<uint64_t>(text + size - 8);
      for (size_t at = 8; at + 8 < size; at += 8) middle = mix(middle ^ load<uint64_t>(text + at));
    } else if (size >= 4) {
      head_ = load<uint32_t>(text);
      tail_ = load<uint32_t>(text + size - 4);
    } else if (size > 0) {
      head_ = load<uint8_t>(text) | load<uint8_t>(text + size / 2) << 8;
      tail_ = load<uint8_t>(text + size - 1);
    }
    hash_ = static_cast<uint32_t>(mix(mix(head_ ^ middle) ^ tail_));
    size_ = static_cast<uint32_t>(size);
  }

  uint32_t hash() const { return hash_; }
  bool operator==(const NameKey&) const = default;

 private:
  static uint64_t mix(uint64_t value) {
    value *= 0x9e3779b97f4a7c15;
    return value ^ value >> 32;
  }

  uint32_t hash_ = 0;
  uint32_t size_ = 0;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

/// `T` has a `name` that converts to a string_view. The table does not own its entries.
template <typename T>
class NameTable {
 public:
  /// `capacity` is a power of two.
  explicit NameTable(size_t capacity = 64) : slots_(capacity), mask_(capacity - 1) {}

  bool empty() const { return count_ == 0; }

  [[gnu::always_inline]] T* find(const NameKey& key, std::string_view name) const {
    return slots_[index_of(key, name)].entry;
  }
  [[gnu::always_inline]] T* find(std::string_view name) const { return find(NameKey(name), name); }

  /// Takes the place of any entry of the same name.
  void insert(T& entry) {
    if (count_ * 4 >= mask_ * 3) grow();
    const NameKey key(entry.name);
    Slot& slot = slots_[index_of(key, entry.name)];
    if (slot.entry == nullptr) ++count_;
    slot = {key, &entry};
  }

  /// In no particular order.
  template <typename Visitor>
  void for_each(Visitor visit) const {
    for (const Slot& slot : slots_) {
      if (slot.entry != nullptr) visit(*slot.entry);
    }
  }

 private:
  struct Slot {
    NameKey key;
    T* entry = nullptr;
  };

  [[gnu::always_inline]] size_t index_of(const NameKey& key, std::string_view name) const {
    for (size_t index = key.hash();; ++index) {
      const Slot& slot = slots_[index & mask_];
      if (slot.entry == nullptr ||
          (slot.key == key && (name.size() <= NameKey::kShort || slot.entry->name == name))) {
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
