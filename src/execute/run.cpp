// Hands workgroups to threads. A thread runs one workgroup at a time, and takes on more only while
// the first seems to be waiting for another, as on a GPU it could.
#include "execute/run.h"

#include <atomic>
#include <cfenv>
#include <chrono>
#include <deque>
#include <future>
#include <mutex>

#include "execute/observation.h"
#include "execute/observers/adverse/schedule.h"
#include "execute/workgroup.h"
#include "support/error.h"
#include "support/parallel.h"

namespace wavesmith::execute {
namespace {

/// More than this many are never resident on a GPU either.
constexpr uint64_t kMaxResidentGroups = 8192;

constexpr std::chrono::milliseconds kProgressInterval{20};

/// The caller may have set its thread to flush denormals, or to round in another way.
class DefaultFloatModes {
 public:
  DefaultFloatModes() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatModes(const DefaultFloatModes&) = delete;
  DefaultFloatModes& operator=(const DefaultFloatModes&) = delete;
  ~DefaultFloatModes() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

/// What the threads share. Of several workgroups that stop, the first in the grid is reported, so
/// the message does not depend on the number of threads.
class Grid {
 public:
  explicit Grid(uint64_t count) : count_(count), end_(count) {}

  std::optional<uint64_t> claim() {
    const uint64_t index = next_++;
    return is_wanted(index) ? std::optional(index) : std::nullopt;
  }

  bool is_wanted(uint64_t index) const { return index < end_; }
  bool has_stopped() const { return end_ != count_; }
  void finish() { ++done_; }
  uint64_t done() const { return done_; }

  /// With the exception that is being handled.
  void stop_at(uint64_t index) {
    const std::scoped_lock lock(mutex_);
    if (index >= end_) return;
    end_ = index;
    reason_ = std::current_exception();
  }

  template <typename Action>
  void stop_on_error(Action action) {
    try {
      action();
    } catch (...) {
      stop_at(0);
    }
  }

  void rethrow() const {
    if (reason_) std::rethrow_exception(reason_);
  }

 private:
  uint64_t count_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<uint64_t> end_;
  std::mutex mutex_;
  std::exception_ptr reason_;
};

void report_progress(const Dispatch& dispatch, uint64_t done) {
  const auto& report = dispatch.launch().progress;
  if (report && !report(done, dispatch.group_count())) fail("the run was cancelled");
}

class Worker {
 public:
  Worker(const Dispatch& dispatch, Observation& observation, Grid& grid, uint64_t capacity,
         bool reports_progress)
      : dispatch_(dispatch),
        observation_(observation),
        grid_(grid),
        capacity_(capacity),
        reports_progress_(reports_progress),
        code_(dispatch.machine()) {}

  /// The oldest workgroup has every other turn, so one that never ends soon meets its limit.
  void work() {
    const DefaultFloatModes modes;
    while (!resident_.empty() || admit()) {
      if (advance(0) != Workgroup::Progress::Stalled) continue;
      // A long computation looks like polling, but is no longer than those that have ended.
      if (resident_[0]->instructions() > longest_ && admit()) turn_ = resident_.size() - 2;
      if (resident_.size() > 1) advance(turn_ = turn_ % (resident_.size() - 1) + 1);
    }
  }

 private:
  bool admit() {
    const auto index = resident_.size() < capacity_ ? grid_.claim() : std::nullopt;
    if (!index) return false;
    if (!spare_)
      spare_ = std::make_unique<Workgroup>(dispatch_, code_, observation_.make_observers());
    resident_.push_back(std::move(spare_));
    resident_.back()->start(*index);
    return true;
  }

  Workgroup::Progress advance(size_t position) {
    using enum Workgroup::Progress;
    Workgroup& group = *resident_[position];
    Workgroup::Progress progress = Finished;
    try {
      if (grid_.is_wanted(group.index())) progress = group.advance();
    } catch (const Finding&) {
      grid_.stop_at(group.index());
    }
    // It may be waiting for the one that stopped.
    if (progress == Stalled && grid_.has_stopped()) progress = Finished;
    if (progress == Finished) {
      longest_ = std::max(longest_, group.instructions());
      spare_ = std::move(resident_[position]);
      resident_.erase(resident_.begin() + static_cast<ptrdiff_t>(position));
      grid_.finish();
    }
    if (reports_progress_) report_progress(dispatch_, grid_.done());
    return progress;
  }

  const Dispatch& dispatch_;
  Observation& observation_;
  Grid& grid_;
  uint64_t capacity_;
  bool reports_progress_;
  CodeCache code_;
  std::deque<std::unique_ptr<Workgroup>> resident_;  ///< The oldest first.
  std::unique_ptr<Workgroup> spare_;
  size_t turn_ = 0;
  uint64_t longest_ = 0;  ///< The instructions of the longest workgroup that has ended.
};

/// How many workgroups may be resident.
uint64_t capacity_for(const Dispatch& dispatch) {
  const Launch& launch = dispatch.launch();
  const uint64_t group_bytes = Workgroup::size_for(dispatch);
  const uint64_t capacity = std::min(launch.limits.memory / group_bytes, kMaxResidentGroups);
  if (capacity == 0) {
    fail(
        "one workgroup needs {} bytes, which is over the memory limit of {}; --memory-limit raises "
        "it",
        group_bytes, launch.limits.memory);
  }
  return capacity;
}

void run_adversely(const Dispatch& dispatch, Observation& observation) {
  const DefaultFloatModes modes;
  adverse::run_grid(dispatch, observation, capacity_for(dispatch),
                    [&](uint64_t done) { report_progress(dispatch, done); });
}

void run_grid(const Dispatch& dispatch, Observation& observation) {
  const Launch& launch = dispatch.launch();
  const uint64_t capacity = capacity_for(dispatch);
  const uint64_t threads = std::min<uint64_t>(
      {launch.jobs == 0 ? usable_cores() : launch.jobs, capacity, dispatch.group_count()});
  Grid grid(dispatch.group_count());
  const auto work = [&](bool is_caller) {
    std::make_unique<Worker>(dispatch, observation, grid, capacity / threads, is_caller)->work();
  };
  std::vector<std::future<void>> others;
  grid.stop_on_error([&] {
    while (others.size() + 1 < threads) {
      others.push_back(
          std::async(std::launch::async, [&] { grid.stop_on_error([&] { work(false); }); }));
    }
    work(true);
    for (const std::future<void>& other : others) {
      while (other.wait_for(kProgressInterval) != std::future_status::ready)
        report_progress(dispatch, grid.done());
    }
  });
  others.clear();  // This waits for them.
  grid.rethrow();
}

}  // namespace

Outcome run(const program::Program& program, const program::Kernel& kernel, const Launch& launch) {
  const Launch prepared = launch.adverse_seed ? adverse::prepare(launch) : launch;
  const Dispatch dispatch(program, kernel, prepared);
  Observation observation(dispatch);
  try {
    (launch.adverse_seed ? run_adversely : run_grid)(dispatch, observation);
  } catch (Finding& finding) {
    Outcome outcome{observation.findings(), false};
    outcome.findings.push_back(std::move(finding));
    return outcome;
  }
  return {observation.findings()};
}

}  // namespace wavesmith::execute
