// Tests the thread pool: with several callers, nested, after idling and after a fork.
#include "Runtime/Threads.h"
#include "tnp/settings.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <vector>

namespace tnp::test {
namespace {

class Threads : public testing::Test {
  void SetUp() override { set_num_threads(4); }
  void TearDown() override { set_num_threads(before); }
  int before = get_num_threads();
};

/// Returns only if two threads are inside one loop at the same time.
void meetAWorker() {
  std::atomic<int> arrived = 0;
  runtime::parallelFor(2, [&](std::int64_t) {
    for (++arrived; arrived < 2;)
      std::this_thread::yield();
  });
}

TEST_F(Threads, RunEachTaskOnceForManyCallersAtOnce) {
  const auto call = [] {
    for (int round = 0; round < 500; ++round) {
      const int rows = round % 9, columns = round % 5;
      std::vector<int> runs(static_cast<std::size_t>(rows) * columns);
      runtime::parallelFor(rows, [&](std::int64_t row) {
        runtime::parallelFor(columns, [&](std::int64_t column) { ++runs[row * columns + column]; });
      });
      ASSERT_THAT(runs, testing::Each(1));
    }
  };
  const std::jthread first(call), second(call), third(call);
}

TEST_F(Threads, WorkersWakeUpAndSurviveAFork) {
  meetAWorker();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  meetAWorker();
  EXPECT_EXIT((meetAWorker(), std::_Exit(0)), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace tnp::test
