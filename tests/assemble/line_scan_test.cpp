#include "assemble/line_scan.h"

#include <gtest/gtest.h>

#include <set>

#include "support/name_table.h"

namespace wavesmith::assemble {
namespace {

constexpr size_t kLongestLine = 200;

TEST(PaddedText, EveryCharacterCountsAndNoneOfThePadding) {
  for (size_t size = 1; size <= kLongestLine; ++size) {
    const std::string line = std::string(size, 'a') + std::string(kSourcePadding, 'x');
    std::string other = std::string(size, 'a') + std::string(kSourcePadding, 'y');
    const auto hash = [&](const std::string& text) { return hash_of_padded({text.data(), size}); };
    ASSERT_TRUE(same_padded(line.data(), other.data(), size)) << size;
    ASSERT_EQ(hash(line), hash(other)) << size;
    std::set<uint64_t> hashes{hash(line)};
    for (size_t at = 0; at < size; ++at) {
      other[at] = 'b';
      ASSERT_FALSE(same_padded(line.data(), other.data(), size)) << size << " " << at;
      ASSERT_TRUE(hashes.insert(hash(other)).second) << size << " " << at;
      other[at] = 'a';
    }
  }
}

}  // namespace
}  // namespace wavesmith::assemble
