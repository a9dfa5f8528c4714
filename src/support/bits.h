// Bit fields and range tests.
#pragma once

#include <cstdint>

namespace wavesmith {

constexpr uint64_t low_mask(unsigned width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}

constexpr int64_t sign_extend(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

constexpr bool fits_unsigned(int64_t value, unsigned width) {
  return static_cast<uint64_t>(value) <= low_mask(width);
}

constexpr bool fits_signed(int64_t value, unsigned width) {
  return sign_extend(static_cast<uint64_t>(value), width) == value;
}

/// True if `width` bits hold the value, read as either signed or unsigned.
constexpr bool fits(int64_t value, unsigned width) {
  return fits_unsigned(value, width) || fits_signed(value, width);
}

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// True if `size` bytes at `offset` end by `limit`. No value can make it overflow.
constexpr bool lies_within(uint64_t offset, uint64_t size, uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

/// A run of bits within a word.
struct BitField {
  uint8_t low = 0;
  uint8_t width = 0;

  constexpr uint64_t max() const { return low_mask(width); }
  constexpr uint64_t mask() const { return max() << low; }
  constexpr uint64_t get(uint64_t word) const { return word >> low & max(); }
  constexpr uint64_t with(uint64_t word, uint64_t value) const {
    return (word & ~mask()) | (value & max()) << low;
  }
};

}  // namespace wavesmith
