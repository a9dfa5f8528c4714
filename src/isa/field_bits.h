// Where a field's value lies within an instruction.
#pragma once

#include <array>
#include <cstdint>

#include "support/bits.h"

namespace wavesmith {

/// The bits of one instruction, its literal included, and zeros after them.
struct InstructionBits {
  std::array<uint64_t, 3> words{};

  bool test(unsigned position) const { return (words[position / 64] >> position % 64 & 1) != 0; }
  void set(unsigned position) { words[position / 64] |= uint64_t{1} << position % 64; }

  uint8_t* data() { return reinterpret_cast<uint8_t*>(words.data()); }
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(words.data()); }

  bool operator==(const InstructionBits&) const = default;
};

/// A field is up to three runs of bits. Its value may also have bits that are implied or stored
/// inverted, so that every register field, however it is packed, yields one kind of register code.
struct FieldBits {
  /// Never crosses from one word into the next.
  struct Run {
    uint8_t low = 0;    ///< In the instruction.
    uint8_t width = 0;  ///< Zero ends the list.
    uint8_t at = 0;     ///< In the value.

    uint64_t mask() const { return (uint64_t{1} << width) - 1; }
    uint64_t read(const InstructionBits& bits) const {
      return (bits.words[low / 64] >> low % 64 & mask()) << at;
    }
  };

  std::array<Run, 3> runs{};
  uint8_t width = 0;    ///< Of the value.
  uint16_t flip = 0;    ///< The value when all stored bits are zero.
  uint32_t stored = 0;  ///< The bits of the value that the instruction holds.

  uint32_t max() const { return static_cast<uint32_t>(low_mask(width)); }

  bool holds(uint32_t value) const { return ((value ^ flip) & ~stored) == 0; }

  uint32_t get(const InstructionBits& bits) const {
    const Run& first = runs[0];
    const uint64_t value = runs[1].width == 0
                               ? bits.words[first.low / 64] >> first.low % 64 << first.at & stored
                               : first.read(bits) | runs[1].read(bits) | runs[2].read(bits);
    return static_cast<uint32_t>(value) ^ flip;
  }

  /// Adds the value's bits to those already there, which lets fields share a bit.
  void merge(InstructionBits& bits, uint32_t value) const {
    const uint64_t kept = (value ^ flip) & stored;
    if (runs[1].width == 0) [[likely]] {
      bits.words[runs[0].low / 64] |= kept >> runs[0].at << runs[0].low % 64;
      return;
    }
    for (const Run& run : runs)
      bits.words[run.low / 64] |= (kept >> run.at & run.mask()) << run.low % 64;
  }

  void set(InstructionBits& bits, uint32_t value) const {
    for (const Run& run : runs) bits.words[run.low / 64] &= ~(run.mask() << run.low % 64);
    merge(bits, value);
  }
};

}  // namespace wavesmith
