#include "support/byte_buffer.h"

#include <algorithm>
#include <new>
#include <tuple>

namespace wavesmith {

void ByteBuffer::grow(size_t count) {
  constexpr size_t kSpare = 256;  // A long block is often followed by a few bytes of padding.
  static_assert(kSpare >= kLeastRoom);
  // Doubling a section near its limit would ask for more memory than the limit means to allow.
  constexpr size_t kLargestDoubled = size_t{64} << 20;
  const size_t step = capacity_ <= kLargestDoubled ? capacity_ : capacity_ / 8;
  const size_t capacity = std::max(size_ + count + kSpare, capacity_ + step);
  auto* grown = static_cast<uint8_t*>(std::realloc(data_.get(), capacity));
  if (grown == nullptr) throw std::bad_alloc();
  std::ignore = data_.release();
  data_.reset(grown);
  capacity_ = capacity;
}

}  // namespace wavesmith
