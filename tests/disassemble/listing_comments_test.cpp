#include "disassemble/listing_comments.h"

#include <gtest/gtest.h>

#include <numeric>

#include "support/format.h"

namespace wavesmith::disassemble {
namespace {

/// A line with this text, and the comment that `put` adds to it.
template <typename Put>
std::string line_with(std::string_view text, Put put) {
  std::string room(text.size() + kLongestComment + TextWriter::kSlack, '?');
  TextWriter out(room.data());
  out.put(text);
  put(out, room.data());
  return {room.data(), out.end()};
}

std::string lone_comment(std::string_view text, uint64_t address, ByteView bytes) {
  return line_with(text,
                   [&](TextWriter& out, char* line) { put_comment(out, line, address, bytes); });
}

TEST(ListingComments, GiveTheAddressThenWordsThenBytes) {
  const Bytes bytes = {0x01, 0x23, 0xab, 0xcd, 0x0f};
  EXPECT_EQ(lone_comment("\ts_nop 0", 0x1f00, bytes),
            strformat("{:60}// 000000001F00: CDAB2301 0F", "\ts_nop 0"));
  const std::string long_text(70, 'x');
  EXPECT_EQ(lone_comment(long_text, uint64_t{1} << 48, {}), long_text + "// 0001000000000000:");
}

TEST(ListingComments, OfABlockAreThoseOfItsLinesAlone) {
  Bytes code(BlockComments::kBlockSize + BlockComments::kBytesRead);
  std::iota(code.begin(), code.end(), 0x9a);
  for (const uint64_t address : {0x0UL, 0x1e84UL, 0xffffff80UL, 0x1234567aUL, 0xffffffffff80UL}) {
    const size_t room = BlockComments::room_at(address);
    ASSERT_GT(room, 0);
    BlockComments comments;
    comments.start(address, code.data(), room);
    for (size_t offset = 0; offset < room; offset += kWordSize) {
      for (const size_t size : {4, 8, 12}) {
        const auto put = [&](TextWriter& out, char* line) {
          comments.put(out, line, offset, size);
        };
        ASSERT_EQ(line_with("\tv_nop", put),
                  lone_comment("\tv_nop", address + offset, ByteView(code).subspan(offset, size)));
      }
    }
  }
}

TEST(ListingComments, ALongAddressIsInNoBlock) {
  EXPECT_EQ(BlockComments::room_at(uint64_t{1} << 48), 0);
}

}  // namespace
}  // namespace wavesmith::disassemble
