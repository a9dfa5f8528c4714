// A growing array of bytes that, unlike a vector, can hand out room without clearing it.
#pragma once

#include <cstdlib>
#include <memory>

#include "support/bytes.h"

namespace wavesmith {

class ByteBuffer {
 public:
  /// This much may be written from the pointer that `extend` returns, whatever the count.
  static constexpr size_t kLeastRoom = 32;

  /// Makes room for this many more bytes.
  void reserve(size_t count) {
    if (capacity_ - size_ < count + kLeastRoom) [[unlikely]] {
      grow(count);
    }
  }

  uint8_t* extend(size_t count) {
    reserve(count);
    size_ += count;
    return data_.get() + size_ - count;
  }

  void append(ByteView bytes) { copy_to(extend(bytes.size()), bytes); }
  void clear() { size_ = 0; }

  uint8_t* data() const { return data_.get(); }
  size_t size() const { return size_; }
  ByteView view() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(uint8_t* memory) const { std::free(memory); }
  };

  void grow(size_t count);

  std::unique_ptr<uint8_t, Free> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace wavesmith
