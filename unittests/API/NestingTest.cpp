// Tests tapes, traces, threads and processes where they meet.
#include "TestUtil.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <thread>

namespace tnp::test {
namespace {

TEST(Nesting, AResultThatEqualsItsArgumentIsWatchedByItself) {
  const Array x = asarray({1.0, 2.0});
  const auto same = function([](const Array &a) { return a * 1.0; });
  GradientTape outer;
  outer.watch(x);
  const Array y = same(x);
  GradientTape inner;
  inner.watch(y);
  EXPECT_THAT(inner.gradient(y * x, y), Is(x));
}

TEST(Nesting, ATapeStaysOnItsSideOfATrace) {
  const Array x = asarray(1.0);
  GradientTape tape;
  const auto f = function([&](const Array &a) {
    tape.watch(a);
    return a;
  });
  EXPECT_THAT([&] { f(x); }, ThrowsWith<TracerError>("across the boundary"));
}

TEST(Nesting, FunctionsThatCallEachOtherTraceOnTwoThreads) {
  std::latch bothTracing(2);
  std::function<Array(const Array &, int)> other;
  const auto step = [&](const auto &next) {
    return [&](const Array &x, int depth) {
      if (depth == 2)
        bothTracing.arrive_and_wait();
      return depth == 0 ? x : next(x + 1, depth - 1);
    };
  };
  const std::function<Array(const Array &, int)> one = function(step(other));
  other = function(step(one));
  std::thread second([&] { EXPECT_THAT(other(zeros(1), 2), Is(asarray({2.0}))); });
  EXPECT_THAT(one(ones(1), 2), Is(asarray({3.0})));
  second.join();
}

TEST(Nesting, ATraceWaitsForACallWithAnotherStaticValue) {
  std::function<Array(const Array &, Static<std::vector<int>>)> f;
  f = function([&](const Array &x, const Static<std::vector<int>> &terms) {
    double first = 0;
    if (!terms.value.empty())
      std::thread([&] { first = f(2.0, std::vector<int>()).item<double>(); }).join();
    return x + first;
  });
  EXPECT_EQ(f(1.0, std::vector{1}).item<double>(), 3);
}

TEST(Nesting, AChildCompilesAfterAForkDuringACompile) {
  // CUDA does not work in a child.
  const DeviceScope scope("CPU");
  std::atomic<bool> done = false;
  std::thread compiler([&] {
    for (int size = 1; !done; ++size)
      function([](const Array &x) { return tanh(x) * x; })(ones(size));
  });
  for (int attempt = 0; attempt < 5; ++attempt) {
    const pid_t child = fork();
    if (child == 0)
      _exit(function([](const Array &x) { return sum(x * x); })(ones(3)).item<int>());
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), 3);
  }
  done = true;
  compiler.join();
}

} // namespace
} // namespace tnp::test
