// Passing over lines without parsing them: to the end of a macro's body, or of a false branch.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/bits.h"
#include "support/bytes.h"
#include "syntax/cursor.h"

namespace wavesmith::assemble {

/// The first of these characters at or after `text`. One of them must be the newline.
template <char... Wanted>
[[gnu::always_inline]] inline const char* first_of(const char* text) {
#ifdef __SSE2__
  // The padding at once: most lines are shorter, and so take no branch that depends on their
  // length.
  for (;; text += kSourcePadding) {
    uint64_t found = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < kSourcePadding; at += sizeof(__m128i)) {
      const auto chunk = load<__m128i>(text + at);
      const __m128i matches = (_mm_cmpeq_epi8(chunk, _mm_set1_epi8(Wanted)) | ...);
      found |= static_cast<uint64_t>(_mm_movemask_epi8(matches)) << at;
    }
    if (found != 0) return text + std::countr_zero(found);
  }
#else
  while (((*text != Wanted) && ...)) ++text;
  return text;
#endif
}

[[gnu::always_inline]] inline const char* newline_from(const char* text) {
  return first_of<'\n'>(text);
}

/// Both are followed by padding.
[[gnu::always_inline]] inline bool same_padded(const char* one, const char* other, size_t size) {
#ifdef __SSE2__
  for (size_t done = 0;; done += kSourcePadding) {
    uint64_t equal = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < kSourcePadding; at += sizeof(__m128i)) {
      const __m128i matches =
          _mm_cmpeq_epi8(load<__m128i>(one + done + at), load<__m128i>(other + done + at));
      equal |= static_cast<uint64_t>(_mm_movemask_epi8(matches)) << at;
    }
    const size_t count = std::countr_one(equal);
    if (done + count >= size) return true;
    if (count < kSourcePadding) return false;
  }
#else
  return std::memcmp(one, other, size) == 0;
#endif
}

/// The start of the next line, past any comment, which may itself span lines.
[[gnu::always_inline]] inline const char* line_after(Cursor cursor) {
  const char* from = cursor.position();
  if (*from == '\n') return from + 1;
  const char* stop = first_of<'\n', '/'>(from);
  if (*stop == '\n') return stop + 1;
  if (*from != ';' && *from != '#') cursor.take_rest();
  return newline_from(cursor.position()) + 1;
}

/// The same, for a cursor in the line that begins at `start`. Since the search need not wait for
/// the cursor, a scan over many lines can work on several at once.
[[gnu::always_inline]] inline const char* line_after(const char* start, Cursor cursor) {
  const char* stop = first_of<'\n', '/'>(start);
  return *stop == '\n' ? stop + 1 : line_after(cursor);
}

/// The letters after a directive's dot, up to eight, as a number to switch on.
constexpr uint64_t directive_code(std::string_view name) {
  uint64_t code = 0;
  for (size_t i = name.size(); i-- > 1;) code = code << 8 | static_cast<uint8_t>(name[i]);
  return code;
}

/// Passes a directive in any letter case and returns its code; zero for anything else.
[[gnu::always_inline]] inline uint64_t take_directive_code(Cursor& line) {
  if (line.peek() != '.') return 0;
  const char* letters = line.position() + 1;
  const auto count = static_cast<unsigned>(identifier_end(letters) - letters);
  if (count > sizeof(uint64_t)) return 0;
  line.seek(letters + count);
  constexpr uint64_t kLowerCaseBits = 0x2020202020202020;
  return (load<uint64_t>(letters) | kLowerCaseBits) & low_mask(count * 8);
}

}  // namespace wavesmith::assemble
