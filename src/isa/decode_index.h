// The shape of the decoder's index, which isagen fills: by generation and the top bits of the first
// word, then by the opcode bits below them, to a short list of forms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace wavesmith {

inline constexpr int kFirstGeneration = 6;
inline constexpr int kLastGeneration = 12;

inline constexpr unsigned kDecodePrefixShift = 23;
inline constexpr unsigned kDecodePrefixes = 1U << (32 - kDecodePrefixShift);

/// Ends a list of candidates.
inline constexpr uint16_t kNoForm = 0xffff;

/// Where the list of all second halves of dual instructions starts.
inline constexpr uint16_t kSecondHalves = 0;

/// The low bytes of the first two words, where DPP and SDWA forms have their selectors.
constexpr uint16_t selector_bytes(uint64_t first_words) {
  return static_cast<uint8_t>(first_words) | static_cast<uint8_t>(first_words >> 32) << 8;
}

/// Carries enough of a form's fixed bits to pass over most wrong ones without loading them.
struct DecodeCandidate {
  uint16_t form;
  uint16_t selector_mask;
  uint16_t selectors;
};

struct DecodePrefix {
  uint16_t first_slot;
  uint16_t mask;
  uint8_t shift;

  /// Words of one slot have the same candidates.
  size_t slot_of(uint32_t first_word) const { return first_slot + (first_word >> shift & mask); }
};

struct Processor;

/// By the top bits of the first word.
std::span<const DecodePrefix, kDecodePrefixes> decode_prefixes(const Processor& processor);

/// Of all generations together.
size_t count_decode_slots();

}  // namespace wavesmith
