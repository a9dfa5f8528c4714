#include "support/arena.h"

#include <algorithm>

namespace wavesmith {

void Arena::start_block(size_t least_size) {
  if (top_.blocks == blocks_.size()) blocks_.emplace_back();
  if (Block& block = blocks_[top_.blocks]; block.size < least_size) {
    block.size = std::max(least_size, kBlockSize);
    block.memory = std::make_unique_for_overwrite<char[]>(block.size);
  }
  rewind({top_.blocks + 1, 0});
}

}  // namespace wavesmith
