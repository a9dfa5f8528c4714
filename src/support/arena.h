// Memory for many small things that all die together.
#pragma once

#include <compare>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <vector>

namespace wavesmith {

class Arena {
 public:
  /// How much had been allocated at some moment.
  struct Mark {
    size_t blocks = 0;
    size_t used = 0;

    auto operator<=>(const Mark&) const = default;
  };

  /// Aligned to 8, and not initialised.
  char* allocate(size_t size) {
    size = (size + 7) & ~size_t{7};
    if (size > capacity_ - top_.used) [[unlikely]] {
      start_block(size);
    }
    char* start = block_ + top_.used;
    top_.used += size;
    return start;
  }

  template <typename T>
  T& make(const T& value) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 8);
    return *new (allocate(sizeof(T))) T(value);
  }

  std::string_view copy(std::string_view text) {
    if (text.empty()) return {};
    return {static_cast<char*>(std::memcpy(allocate(text.size()), text.data(), text.size())),
            text.size()};
  }

  Mark mark() const { return top_; }

  /// Roughly the bytes in use, if none was a large allocation.
  size_t footprint() const { return top_.blocks * kBlockSize; }

  /// Frees, for reuse, all that was allocated since the mark was taken.
  void rewind(Mark mark) {
    top_ = mark;
    block_ = mark.blocks == 0 ? nullptr : blocks_[mark.blocks - 1].memory.get();
    capacity_ = mark.blocks == 0 ? 0 : blocks_[mark.blocks - 1].size;
  }

 private:
  static constexpr size_t kBlockSize = size_t{32} * 1024;

  struct Block {
    std::unique_ptr<char[]> memory;
    size_t size = 0;
  };

  void start_block(size_t least_size);

  std::vector<Block> blocks_;
  Mark top_;
  char* block_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace wavesmith
