// The shape of the decoder's index, which isagen fills: by generation and the top bits of the first
// word, then by the opcode bits below them, to a short list of forms.
#pragma once

#include <cstdint>

namespace wavesmith {

inline constexpr int kFirstGeneration = 6;
inline constexpr int kLastGeneration = 12;

inline constexpr unsigned kDecodePrefixShift = 23;
inline constexpr unsigned kDecodePrefixes = 1U << (32 - kDecodePrefixShift);

/// Ends a list of candidates.
inline constexpr uint16_t kNoForm = 0xffff;

/// Where the list of all second halves of dual instructions starts.
inline constexpr uint16_t kSecondHalves = 0;

struct DecodePrefix {
  uint16_t first_slot;
  uint16_t mask;
  uint8_t shift;
};

}  // namespace wavesmith
