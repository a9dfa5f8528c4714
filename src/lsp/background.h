// Runs tasks on other threads, and hands their results back to the thread that owns it.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "support/parallel.h"

namespace wavesmith::lsp {

class Background {
 public:
  /// It must not throw. What it returns is run by `deliver`.
  using Task = std::function<Delivery(const std::stop_token&)>;

  /// `wake` is called, on any thread, whenever there is something to deliver.
  explicit Background(std::function<void()> wake);
  ~Background();

  /// Cancels any earlier task with this key, and starts once that has ended.
  void submit(const std::string& key, Task task);

  /// Nothing more is delivered for the key.
  void cancel(const std::string& key);

  void deliver();

 private:
  struct Entry {
    std::string key;
    Task task;
    std::stop_source stop;
  };
  using Entries = std::list<Entry>;

  Entries::iterator next_ready();
  void work(const std::stop_token& closing);

  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Entries waiting_;
  Entries running_;
  std::vector<std::pair<std::string, Delivery>> finished_;
  std::vector<std::jthread> threads_;  ///< Last, so that they end before the rest goes.
};

}  // namespace wavesmith::lsp
