#include "support/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "support/bits.h"
#include "support/error.h"

namespace wavesmith {
namespace {

/// Below this size, copying a file costs less than mapping it.
constexpr size_t kSmallestMapped = size_t{64} * 1024;
constexpr size_t kTailSize = 1 + InputFile::kPadding;

[[noreturn]] void fail_to_read(const std::string& name) {
  fail("cannot read '{}': {}", name, std::generic_category().message(errno));
}

struct CloseOnExit {
  int descriptor;
  ~CloseOnExit() {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
};

/// Null if the file cannot be mapped.
std::shared_ptr<const char> map_with_tail(int descriptor, size_t size) {
  // The file goes over a longer run of zero pages, which supply the tail.
  constexpr int kAccess = PROT_READ | PROT_WRITE;
  const size_t length = size + kTailSize;
  void* start = mmap(nullptr, length, kAccess, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  std::shared_ptr<char> text(static_cast<char*>(start), [length](char* at) { munmap(at, length); });
  if (mmap(start, size, kAccess, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
    return nullptr;
  }
  text.get()[size] = '\n';
  return text;
}

std::string read_to_end(int descriptor, size_t expected_size, const std::string& name) {
  std::string contents(std::max<size_t>(expected_size + kTailSize, 1024), '\0');
  for (size_t size = 0;;) {
    if (size == contents.size()) contents.resize(size * 2);
    const ssize_t count = read(descriptor, contents.data() + size, contents.size() - size);
    if (count < 0 && errno != EINTR) fail_to_read(name);
    if (count > 0) size += static_cast<size_t>(count);
    if (count == 0) {
      contents.resize(size);
      return contents;
    }
  }
}

std::shared_ptr<const char> with_tail(std::string contents) {
  contents += '\n';
  contents.append(InputFile::kPadding, '\0');
  const auto owner = std::make_shared<std::string>(std::move(contents));
  return {owner, owner->data()};
}

}  // namespace

InputFile InputFile::read(const std::string& path) {
  const bool standard = path == "-";
  const std::string name = standard ? "<stdin>" : path;
  const CloseOnExit file{standard ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat status{};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) fail_to_read(name);

  const size_t expected = S_ISREG(status.st_mode) ? static_cast<size_t>(status.st_size) : 0;
  if (expected >= kSmallestMapped && !standard) {
    if (auto mapped = map_with_tail(file.descriptor, expected)) {
      return {name, std::move(mapped), expected, true};
    }
  }
  std::string contents = read_to_end(file.descriptor, expected, name);
  const size_t size = contents.size();
  return {name, with_tail(std::move(contents)), size};
}

InputFile InputFile::copy_of(std::string name, std::string_view contents) {
  std::string copy;
  copy.reserve(contents.size() + kTailSize);
  copy = contents;
  return {std::move(name), with_tail(std::move(copy)), contents.size()};
}

void InputFile::release(ByteView part) const {
  const uint64_t offset =
      reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(storage_.get());
  if (!is_mapped_ || !lies_within(offset, part.size(), size_)) return;
  // Only whole pages, so that the newline after the last byte stays.
  const auto page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  const uint64_t first = align_up(offset, page);
  const uint64_t end = (offset + part.size()) / page * page;
  if (first < end) madvise(const_cast<char*>(storage_.get()) + first, end - first, MADV_DONTNEED);
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace wavesmith
