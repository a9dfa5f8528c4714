// Finds where a run of characters ends. A loop over them mispredicts its last turn on most words.
#pragma once

#include <bit>
#include <cstddef>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "support/bytes.h"

namespace wavesmith {

/// The ASCII characters from one to another.
struct CharacterRange {
  char first;
  char last = first;

  constexpr bool holds(char c) const { return c >= first && c <= last; }

#ifdef __SSE2__
  [[gnu::always_inline]] __m128i holds(__m128i chunk) const {
    if (first == last) return _mm_cmpeq_epi8(chunk, _mm_set1_epi8(first));
    // With the range moved to the top of the signed bytes, one comparison tests both its ends.
    const __m128i moved = _mm_add_epi8(chunk, _mm_set1_epi8(static_cast<char>(127 - last)));
    return _mm_cmpgt_epi8(moved, _mm_set1_epi8(static_cast<char>(126 - (last - first))));
  }
#endif
};

/// The first character that is in none of the ranges. 16 bytes must be readable from there.
template <CharacterRange... Ranges>
[[gnu::always_inline]] inline const char* end_of_run(const char* text) {
#ifdef __SSE2__
  for (;; text += sizeof(__m128i)) {
    const auto chunk = load<__m128i>(text);
    const auto members = static_cast<unsigned>(_mm_movemask_epi8((Ranges.holds(chunk) | ...)));
    if (const size_t count = std::countr_one(members); count < sizeof chunk) return text + count;
  }
#else
  while ((Ranges.holds(*text) || ...)) ++text;
  return text;
#endif
}

}  // namespace wavesmith
