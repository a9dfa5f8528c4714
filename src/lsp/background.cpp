#include "lsp/background.h"

#include <algorithm>

namespace wavesmith::lsp {

Background::Background(std::function<void()> wake) : wake_(std::move(wake)) {
  // Enough that the two tasks of a runaway source leave room for another's.
  constexpr unsigned kThreads = 4;
  for (unsigned count = 0; count < kThreads; ++count) {
    threads_.emplace_back([this](const std::stop_token& closing) { work(closing); });
  }
}

Background::~Background() {
  const std::lock_guard lock(mutex_);
  waiting_.clear();
  for (Entry& entry : running_) entry.stop.request_stop();
}

void Background::submit(const std::string& key, Task task) {
  cancel(key);
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back({key, std::move(task)});
  }
  changed_.notify_one();
}

void Background::cancel(const std::string& key) {
  const std::lock_guard lock(mutex_);
  waiting_.remove_if([&](const Entry& entry) { return entry.key == key; });
  std::erase_if(finished_, [&](const auto& result) { return result.first == key; });
  for (Entry& entry : running_) {
    if (entry.key == key) entry.stop.request_stop();
  }
}

// One at a time, since a delivery may cancel the next.
void Background::deliver() {
  for (std::unique_lock lock(mutex_); !finished_.empty(); lock.lock()) {
    const Delivery delivery = std::move(finished_.front().second);
    finished_.erase(finished_.begin());
    lock.unlock();
    delivery();
  }
}

Background::Entries::iterator Background::next_ready() {
  return std::ranges::find_if(waiting_, [this](const Entry& entry) {
    return std::ranges::count(running_, entry.key, &Entry::key) == 0;
  });
}

void Background::work(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, closing, [this] { return next_ready() != waiting_.end(); })) {
    const auto entry = next_ready();
    running_.splice(running_.end(), waiting_, entry);
    lock.unlock();
    Delivery delivery = entry->task(entry->stop.get_token());
    lock.lock();
    if (!entry->stop.stop_requested()) finished_.emplace_back(entry->key, std::move(delivery));
    running_.erase(entry);
    wake_();
  }
}

}  // namespace wavesmith::lsp
