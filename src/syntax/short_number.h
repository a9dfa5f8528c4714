// The numbers that make up most of any source, read without the expression parser.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "syntax/cursor.h"

namespace wavesmith {

/// The characters with which an expression can go on.
inline constexpr auto kMayFollowTerm = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("|&=!<>+-^*/%@")) table[static_cast<uint8_t>(c)] = true;
  return table;
}();

inline constexpr auto kHexDigitValues = [] {
  std::array<uint8_t, 256> table{};
  table.fill(UINT8_MAX);
  for (uint8_t value = 0; value < 16; ++value) {
    for (const char* digits : {"0123456789abcdef", "0123456789ABCDEF"})
      table[static_cast<uint8_t>(digits[value])] = value;
  }
  return table;
}();

/// A plain decimal or hexadecimal integer too short to overflow, and its end; null for any other.
[[gnu::always_inline]] inline std::pair<int64_t, const char*> short_number(const char* start) {
  uint64_t number = static_cast<uint64_t>(*start - '0');
  const char* end = start + 1;
  if (!continues_identifier(*end)) return {number, end};

  constexpr ptrdiff_t kLongest = 18;  // Decimal digits, or sixteen after "0x".
  if (number != 0) {
    for (; is_digit(*end); ++end) number = number * 10 + static_cast<uint64_t>(*end - '0');
  } else if (const auto digit = [&] { return kHexDigitValues[static_cast<uint8_t>(*end)]; };
             *end == 'x') {
    for (++end; digit() < 16; ++end) number = number * 16 + digit();
    if (end == start + 2) return {};
  }
  return {number, continues_identifier(*end) || end - start > kLongest ? nullptr : end};
}

/// Takes a short number, negative or not, that is a whole expression; otherwise stays.
[[gnu::always_inline]] inline bool accept_lone_number(Cursor& cursor, int64_t& value) {
  const bool is_negative = cursor.peek() == '-';
  const char* start = cursor.position() + (is_negative ? 1 : 0);
  if (!is_digit(*start)) return false;
  const auto [number, end] = short_number(start);
  if (end == nullptr) return false;
  const Cursor after(end);
  if (kMayFollowTerm[static_cast<uint8_t>(after.peek())]) return false;
  cursor = after;
  value = is_negative ? static_cast<int64_t>(-static_cast<uint64_t>(number)) : number;
  return true;
}

}  // namespace wavesmith
