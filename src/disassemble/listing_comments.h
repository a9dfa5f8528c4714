// The comment on each line of a listing: "// ADDRESS: WORD WORD".
#pragma once

#include <algorithm>
#include <array>

#include "disassemble/common.h"
#include "support/bits.h"
#include "support/hex_digits.h"
#include "support/text_writer.h"

namespace wavesmith::disassemble {

inline constexpr size_t kCommentColumn = 60;
inline constexpr size_t kLongestComment = 128;

/// Two digits for each of the low bytes of the value.
[[gnu::always_inline]] inline void put_digits(TextWriter& out, uint64_t value, size_t bytes) {
  store(out.end(), hex_digits<'A'>(value << 8 * (sizeof value - bytes)));
  out.rewind(out.end() + 2 * bytes);
}

/// Pads the line that began at `line`.
[[gnu::always_inline]] inline void pad_to_comment(TextWriter& out, char* line) {
  std::memset(out.end(), ' ', TextWriter::kSlack);
  out.rewind(std::max(out.end(), line + kCommentColumn));
}

/// An address shows this many bytes, unless it needs all eight.
inline constexpr size_t kAddressBytes = 6;

inline bool is_short_address(uint64_t address) { return address >> 8 * kAddressBytes == 0; }

inline void put_comment(TextWriter& out, char* line, uint64_t address, ByteView bytes) {
  pad_to_comment(out, line);
  out.put("// ");
  put_digits(out, address, is_short_address(address) ? kAddressBytes : sizeof address);
  out.put(':');
  for (; bytes.size() >= kWordSize; bytes = bytes.subspan(kWordSize)) {
    out.put(' ');
    put_digits(out, load<uint32_t>(bytes.data()), kWordSize);
  }
  for (const uint8_t byte : bytes) {
    out.put(' ');
    put_digits(out, byte, 1);
  }
}

/// The same comments for a block of code, whose digits are all worked out beforehand.
class BlockComments {
 public:
  static constexpr size_t kBlockSize = 128;

  /// Beyond the end of a block, for an instruction that starts within it.
  static constexpr size_t kBytesRead = 16;

  BlockComments() { words_.fill(' '); }

  /// The most bytes that a block at this address can have.
  static size_t room_at(uint64_t address) {
    return is_short_address(address) ? kBlockSize - address % kBlockSize : 0;
  }

  [[gnu::always_inline]] void start(uint64_t address, const uint8_t* code, size_t size) {
    TextWriter head(head_.data());
    head.put("// ");
    put_digits(head, address, kAddressBytes);
    low_address_ = static_cast<uint8_t>(address);
    char* next = words_.data();
    for (size_t at = 0; at < size + 2 * kWordSize; at += 2 * kWordSize, next += 2 * kWordText) {
      const HexDigits digits = hex_digits<'A'>(std::rotl(load<uint64_t>(code + at), 32));
      std::memcpy(next + 1, digits.data(), kWordDigits);
      std::memcpy(next + 1 + kWordText, digits.data() + kWordDigits, kWordDigits);
    }
  }

  /// For an instruction of up to three words.
  [[gnu::always_inline]] void put(TextWriter& out, char* line, size_t offset, size_t size) const {
    constexpr size_t kHeadSize = 3 + 2 * (kAddressBytes - 1);
    pad_to_comment(out, line);
    char* const start = out.end();
    std::memcpy(start, head_.data(), sizeof(HexDigits));
    store(start + kHeadSize, kAddressEnds[low_address_ + offset]);
    char* const words = start + kHeadSize + 3;
    std::memcpy(words, &words_[offset / kWordSize * kWordText], kWordsCopied);
    out.rewind(words + size / kWordSize * kWordText);
  }

 private:
  static constexpr size_t kWordDigits = 2 * kWordSize;
  static constexpr size_t kWordText = 1 + kWordDigits;
  static constexpr size_t kWordsCopied = 32;

  /// The last two digits of an address, and the colon.
  static constexpr auto kAddressEnds = [] {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    std::array<std::array<char, 4>, 256> ends{};
    for (size_t i = 0; i < ends.size(); ++i) ends[i] = {kDigits[i / 16], kDigits[i % 16], ':'};
    return ends;
  }();

  std::array<char, 2 * sizeof(HexDigits)> head_{};
  size_t low_address_ = 0;
  /// Each word after a blank.
  std::array<char, (kBlockSize + kBytesRead) / kWordSize * kWordText + kWordsCopied> words_;
};

}  // namespace wavesmith::disassemble
