// Tests when `function` traces, and what it captures and returns.
#include "TestUtil.h"

#include <atomic>
#include <latch>
#include <thread>

namespace tnp::test {
namespace {

using testing::HasSubstr;

Array twice(const Array &x) { return x + x; }

TEST(Function, TracesOncePerShapeDTypeAndWeakness) {
  const auto f = function(twice);
  EXPECT_EQ(f.trace_count(), 0);
  const std::tuple<Array, Array, int> calls[] = {
      {asarray({1.0, 2.0}), asarray({2.0, 4.0}), 1},
      {asarray({3.0, 4.0})(kReversed), asarray({8.0, 6.0}), 1},
      {asarray({1, 2}), asarray({2, 4}), 2},
      {asarray(1.0), asarray(2.0), 3},
      {1.5, asarray(3.0), 4},
      {2.5, asarray(5.0), 4},
      {ones(2), full(2, 2.0), 4},
  };
  for (const auto &[argument, result, traces] : calls) {
    EXPECT_THAT(f(argument), Is(result));
    EXPECT_EQ(f.trace_count(), traces);
  }
}

TEST(Function, StaticValuesSteerTheTrace) {
  enum class Sign : std::uint8_t { Plus, Minus };
  const auto f = function([](const Array &x, int factor, Sign sign, const std::string &reduction) {
    const Array scaled = x * (sign == Sign::Plus ? factor : -factor);
    return reduction == "sum" ? sum(scaled) : max(scaled);
  });
  const Array x = asarray({1, 2});
  EXPECT_THAT(f(x, 2, Sign::Plus, "sum"), Is(asarray(6)));
  EXPECT_THAT(f(x, 3, Sign::Plus, "sum"), Is(asarray(9)));
  EXPECT_THAT(f(x, 3, Sign::Minus, "sum"), Is(asarray(-9)));
  EXPECT_THAT(f(x, 3, Sign::Minus, "max"), Is(asarray(-3)));
  EXPECT_THAT(f(x, 2, Sign::Plus, "sum"), Is(asarray(6)));
  EXPECT_EQ(f.trace_count(), 4);
}

TEST(Function, StaticFloatsCountByTheirBits) {
  const auto f = function([](const Array &x, Static<double> divisor) { return x / divisor.value; });
  for (double divisor : {0.0, -0.0, kNaN, kNaN, 0.0})
    EXPECT_THAT(f(asarray(1.0), divisor), Is(asarray(1 / divisor)));
  EXPECT_EQ(f.trace_count(), 3);
}

TEST(Function, OtherStaticValuesCountByEquality) {
  using Bounds = std::pair<int, int>;
  const auto f = function([](const Array &x, const Static<Bounds> &bounds) {
    return x(slice(bounds.value.first, bounds.value.second));
  });
  for (const Bounds &bounds : {Bounds(0, 2), Bounds(1, 3), Bounds(0, 2)})
    EXPECT_THAT(f(arange(4), bounds), Is(arange(bounds.first, bounds.second)));
  EXPECT_EQ(f.trace_count(), 2);
}

TEST(Function, AGenericCallableTracesFloatsAndKeepsIntegersStatic) {
  const auto f = function([](const auto &x, const auto &factor) { return x * factor; });
  const Array x = ones(2, float32);
  EXPECT_THAT(f(x, 2.0), Is(full(2, 2, float32)));
  EXPECT_THAT(f(x, 3.0), Is(full(2, 3, float32)));
  EXPECT_EQ(f.trace_count(), 1);
  EXPECT_THAT(f(x, 1), Is(x));
  EXPECT_THAT(f(x, true), Is(x));
  EXPECT_EQ(f.trace_count(), 3);
}

TEST(Function, CapturesArraysAsTheyAreWhenItTraces) {
  Array offset = asarray({10, 20, 30})(kReversed);
  const auto f = function([&](const Array &x) { return x + offset; });
  EXPECT_THAT(f(arange(3)), Is(asarray({30, 21, 12})));
  offset = zeros(3, int64);
  EXPECT_THAT(f(arange(3)), Is(asarray({30, 21, 12})));
  f.clear_cache();
  EXPECT_THAT(f(arange(3)), Is(arange(3)));
}

TEST(Function, ReturnsArgumentsConstantsAndRepeats) {
  const Array captured = asarray({5, 6});
  const auto f = function([&](const Array &x, const Array &) {
    const Array y = x + 1;
    return std::array{x, captured, ones(2, int64), y, y};
  });
  EXPECT_THAT(f(arange(2), ones(9)),
              testing::ElementsAre(Is(arange(2)), Is(captured), Is(asarray({1, 1})),
                                   Is(asarray({1, 2})), Is(asarray({1, 2}))));
  EXPECT_TRUE(function([](const Array &) { return std::vector<Array>(); })(captured).empty());
}

TEST(Function, OneArrayMayFillTwoParameters) {
  const auto f = function(subtract);
  const Array x = asarray({3, 4});
  EXPECT_THAT(f(x, x), Is(asarray({0, 0})));
  EXPECT_THAT(f(x, arange(2)), Is(asarray({3, 3})));
}

TEST(Function, ALaterCallLeavesEarlierResultsAlone) {
  const auto f = function([](const Array &x) { return matmul(x + 1, x); });
  const Array first = f(ones({2, 2}));
  EXPECT_THAT(f(first), Is(full({2, 2}, 40.0)));
  EXPECT_THAT(first, Is(full({2, 2}, 4.0)));
}

TEST(Function, Nests) {
  const auto inner = function(twice);
  const auto outer = function([&](const Array &x) {
    const auto closure = function([&](const Array &y) { return x * y; });
    return closure(inner(inner(x)));
  });
  EXPECT_THAT(outer(asarray({1, 2})), Is(asarray({4, 16})));
  EXPECT_THAT(outer(asarray({3, 4})), Is(asarray({36, 64})));
  EXPECT_THAT(inner(asarray({1, 2})), Is(asarray({2, 4})));
  EXPECT_EQ(outer.trace_count(), 1);
}

TEST(Function, ManyThreadsShareOneTrace) {
  constexpr int kThreads = 8;
  std::atomic<int> traces = 0;
  const auto f = function([&](const Array &x) {
    ++traces;
    return sum(matmul(x, x));
  });
  std::latch start(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([&start, t, copy = f] {
      const Array x = tabulate({100, 100}, float64, [&](std::size_t) { return t; });
      start.arrive_and_wait();
      for (int call = 0; call < 20; ++call)
        EXPECT_EQ(copy(x).item<double>(), 1e6 * t * t);
    });
  }
  for (std::thread &thread : threads)
    thread.join();
  EXPECT_EQ(traces, 1);
  EXPECT_EQ(f.trace_count(), 1);
}

TEST(Function, ShowsEachStage) {
  const auto f = function([](const Array &x) { return tanh(x) * x; });
  const Array x = ones({3, 5}, float32);
  EXPECT_THAT(f.ir("ndarray", x), testing::AllOf(HasSubstr("ndarray.tanh"), HasSubstr("3x5xf32")));
  EXPECT_THAT(f.ir("linalg", x), HasSubstr("linalg."));
  EXPECT_THAT(f.ir("llvm", x), HasSubstr("fmul"));
  EXPECT_THAT([&] { f.ir("fortran", x); }, ThrowsWith<ValueError>("fortran"));
}

TEST(Function, ExplainsItsKernels) {
  const auto f = function([](const Array &x) { return tanh(x) * x; }, {.name = "gate"});
  EXPECT_THAT(f.explain(ones({3, 5}, float32)),
              testing::AllOf(testing::StartsWith("gate: "), HasSubstr(" 120 "),
                             HasSubstr("tanh multiply")));
}

TEST(Function, TheFifthRetraceWarnsOnce) {
  std::vector<std::string> warnings;
  set_warning_handler([&](std::string_view text) { warnings.emplace_back(text); });
  const auto f = function([](const Array &x, int n) { return x + n; }, {.name = "shift"});
  for (int retraces = 0; retraces < 8; ++retraces) {
    f(asarray(1), retraces);
    EXPECT_EQ(warnings.size(), retraces < 5 ? 0U : 1U) << retraces << " retraces";
  }
  set_warning_handler({});
  EXPECT_THAT(warnings,
              testing::ElementsAre(testing::AllOf(HasSubstr("shift"), HasSubstr("argument 1"))));
}

} // namespace
} // namespace tnp::test
