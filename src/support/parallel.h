// Spreads work over threads, and hands the results over in the order that one thread would.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace wavesmith {

size_t usable_cores();

/// The part of a job that must happen in order, such as printing its result.
using Delivery = std::function<void()>;

/// Calls `work(0)` to `work(count - 1)` on up to `threads` threads (0: one for each usable core),
/// and what they return on this thread, in order. Only a few results wait at any time. The first
/// exception, in that same order, ends the run and is thrown here.
void run_in_order(size_t count, unsigned threads, const std::function<Delivery(size_t)>& work);

/// Cuts a list into runs that are worth a job each: all but the last weigh at least `least`.
template <typename T, typename Weight>
std::vector<std::span<T>> batches_of(std::span<T> items, size_t least, Weight weight_of) {
  std::vector<std::span<T>> batches;
  while (!items.empty()) {
    size_t count = 0;
    for (size_t weight = 0; weight < least && count < items.size(); ++count) {
      weight += weight_of(items[count]);
    }
    batches.push_back(items.first(count));
    items = items.subspan(count);
  }
  return batches;
}

}  // namespace wavesmith
