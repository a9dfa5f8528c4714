// Things that are costly to set up, such as caches, lent to one job at a time.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace wavesmith {

template <typename T>
class Pool {
 public:
  /// Calls `job` with one that no other thread has, which is made if none is free.
  template <typename Job>
  auto with_one(Job job) {
    std::unique_ptr<T> lent = take();
    auto result = job(*lent);
    const std::lock_guard lock(mutex_);
    free_.push_back(std::move(lent));
    return result;
  }

 private:
  std::unique_ptr<T> take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) return std::make_unique<T>();
    std::unique_ptr<T> taken = std::move(free_.back());
    free_.pop_back();
    return taken;
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> free_;
};

}  // namespace wavesmith
