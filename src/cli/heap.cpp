#include "cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "support/bits.h"

namespace wavesmith::cli {
namespace {

constexpr int kHeapStep = 32 << 20;
constexpr size_t kHugePage = 2 << 20;

/// Clearing a huge page takes as long as about 80 faults, which a smaller input would not save.
constexpr size_t kLargeInput = 128 << 10;

/// Fills the heap up to the next boundary of a huge page with a block that is never touched, and
/// returns that block.
void* move_to_huge_pages() {
  constexpr size_t kMoreThanIsFree = 256 << 10;  // So that the heap grows by a step first.
  void* const block = std::malloc(kMoreThanIsFree);
  const auto start = reinterpret_cast<uintptr_t>(block);
  const size_t to_boundary = align_up(start + 2 * kMoreThanIsFree, kHugePage) - start;
  const size_t to_end = reinterpret_cast<uintptr_t>(sbrk(0)) - start;
  // Another thread's heap lies elsewhere, and so does that of an allocator in malloc's place.
  if (block != nullptr && to_end > to_boundary && to_end <= 2 * size_t{kHeapStep}) {
    madvise(static_cast<char*>(block) + to_boundary, to_end - to_boundary, MADV_HUGEPAGE);
  }
  return std::realloc(block, to_boundary);
}

}  // namespace

void keep_heap() {
  mallopt(M_TOP_PAD, kHeapStep);
  mallopt(M_MMAP_THRESHOLD, kHeapStep / 2);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapStep);
}

void fit_heap_to_input(size_t bytes) {
  if (bytes < kLargeInput) return;
  [[maybe_unused]] static void* volatile filler = move_to_huge_pages();
}

}  // namespace wavesmith::cli
