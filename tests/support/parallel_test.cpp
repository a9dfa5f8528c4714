#include "support/parallel.h"

#include <gmock/gmock.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "support/error.h"

namespace wavesmith {
namespace {

TEST(RunInOrder, DeliversInOrderOnTheCallingThread) {
  for (const unsigned threads : {0, 1, 2, 7}) {
    std::vector<size_t> delivered;
    const auto caller = std::this_thread::get_id();
    run_in_order(500, threads, [&](size_t index) -> Delivery {
      return [&, index] {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        delivered.push_back(index);
      };
    });
    std::vector<size_t> expected(500);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(delivered, expected);
  }
}

TEST(RunInOrder, StopsAtTheFirstFailureWithoutRunningFarAhead) {
  std::atomic<size_t> started = 0;
  size_t delivered = 0;
  const auto work = [&](size_t index) -> Delivery {
    ++started;
    if (index >= 10) fail("job {}", index);
    return [&] { ++delivered; };
  };
  EXPECT_THAT([&] { run_in_order(100000, 3, work); },
              testing::ThrowsMessage<Error>(testing::StrEq("job 10")));
  EXPECT_EQ(delivered, 10U);
  EXPECT_LT(started, 100U);
}

}  // namespace
}  // namespace wavesmith
