// Writes text into memory that the caller has already reserved, with no check per character.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace wavesmith {

/// A short string that is copied whole, padding and all, in one move.
template <size_t Capacity>
struct PaddedText {
  std::array<char, Capacity - 1> letters{};
  uint8_t size = 0;

  constexpr PaddedText() = default;
  constexpr PaddedText(std::string_view text) { append(text); }
  constexpr PaddedText(const char* text) { append(text); }

  constexpr void append(std::string_view text) {
    for (const char letter : text) letters[size++] = letter;
  }
  constexpr std::string_view view() const { return {letters.data(), size}; }
};

class TextWriter {
 public:
  /// How far past the end of its text a writer may scribble.
  static constexpr size_t kSlack = 64;

  explicit TextWriter(char* start) : next_(start) {}

  char* end() const { return next_; }
  void rewind(char* to) { next_ = to; }

  void put(char letter) { *next_++ = letter; }

  void put(std::string_view text) {
    std::memcpy(next_, text.data(), text.size());
    next_ += text.size();
  }

  template <size_t Capacity>
  void put(const PaddedText<Capacity>& text) {
    static_assert(Capacity <= kSlack);
    const size_t size = text.size;
    std::memcpy(next_, &text, Capacity);
    next_ += size;
  }

  template <std::integral Integer>
  void put_decimal(Integer value) {
    next_ = std::to_chars(next_, next_ + kSlack, value).ptr;
  }

  /// Lower case, after "0x".
  void put_hex(uint64_t value) {
    put("0x");
    next_ = std::to_chars(next_, next_ + kSlack, value, 16).ptr;
  }

 private:
  char* next_;
};

}  // namespace wavesmith
