#include "support/file.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace wavesmith {
namespace {

TEST(InputFile, IsStillReadableAfterItIsReleased) {
  const std::string path = testing::TempDir() + "wavesmith_released_input";
  for (const size_t size : {100, 1 << 17, (1 << 17) + 100}) {
    const std::string contents(size, 'x');
    std::ofstream(path) << contents;
    const InputFile copy = InputFile::copy_of("copy", contents);
    for (const InputFile& file : {InputFile::read(path), copy}) {
      file.release(file.bytes());
      file.release(copy.bytes());
      EXPECT_TRUE(std::string_view(file.text().data(), size + 1) == contents + "\n") << size;
    }
  }
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace wavesmith
