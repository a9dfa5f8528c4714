#include "support/byte_buffer.h"

#include <algorithm>
#include <new>
#include <tuple>

namespace wavesmith {

void ByteBuffer::grow(size_t count) {
  constexpr size_t kSmallest = 256;
  // Doubling a section near its limit would ask for more memory than the limit means to allow.
  constexpr size_t kLargestDoubled = size_t{64} << 20;
  const size_t step = capacity_ <= kLargestDoubled ? capacity_ : capacity_ / 8;
  const size_t capacity = std::max({size_ + count + kLeastRoom, capacity_ + step, kSmallest});
  auto* grown = static_cast<uint8_t*>(std::realloc(data_.get(), capacity));
  if (grown == nullptr) throw std::bad_alloc();
  std::ignore = data_.release();
  data_.reset(grown);
  capacity_ = capacity;
}

}  // namespace wavesmith
