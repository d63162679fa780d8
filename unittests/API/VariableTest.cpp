// `Variable`: writes, views, and what functions, loops and gradients make of them.
#include "TestUtil.h"

#include <thread>

namespace tnp {
namespace {

using Values = std::vector<double>;

Values valuesOf(const Array &x) { return x.to_vector<double>(); }
Variable counting(std::int64_t count) { return Variable(arange(count, float64)); }

TEST(Variable, CopiesShareTheirElementsAndAnArrayNeverChanges) {
  const Array start = arange(4, float64);
  const Variable u(start);
  const std::vector copies{u};
  const Array snapshot = u, tail = u(slice(2, {}));
  u(slice(1, -1)) += 0.5 * u(slice(2, {}));
  EXPECT_EQ(valuesOf(copies[0]), (Values{0, 2, 3.5, 3}));
  EXPECT_EQ(valuesOf(start), (Values{0, 1, 2, 3}));
  EXPECT_EQ(valuesOf(snapshot), (Values{0, 1, 2, 3}));
  EXPECT_EQ(valuesOf(tail), (Values{2, 3}));
}

TEST(Variable, ANameRebindsAndATemporaryWrites) {
  const Variable u = counting(4);
  Variable other = u;
  other = other + 1;
  other(0) = 9;
  u.reshape({2, 2}).T() = asarray({10.0, 20.0});
  EXPECT_EQ(valuesOf(u), (Values{10, 10, 20, 20}));
  EXPECT_EQ(valuesOf(other), (Values{9, 2, 3, 4}));
}

TEST(Variable, ViewsWriteThroughAndElementsAreCopies) {
  const Variable a = counting(6).reshape({2, 3});
  const auto row = a(0);
  const auto element = a(0, 1);
  row(slice()) = 7;
  a.view(fliplr)(1, 0) *= 2;
  a.views([](const Array &x) { return hsplit(x, 3); })[0] -= 1;
  a(0, 2) = element;
  a(1, 1) = a(0, 0);
  EXPECT_EQ(valuesOf(a), (Values{6, 7, 1, 2, 6, 10}));
}

TEST(Variable, PositionsAndMasks) {
  const Variable u = counting(5);
  u(std::vector{0, 0, 4}) += 10;
  u(u > 10) = -1;
  copyto(u, 5, {.where = u == 2});
  EXPECT_EQ(valuesOf(u), (Values{10, 1, 5, 3, -1}));
}

TEST(Variable, RefusesWhatNumPyDoes) {
  const Variable u(arange(3));
  EXPECT_THROW(u += 0.5, TypeError);
  EXPECT_THROW(u += ones({2, 3}, int64), ValueError);
  EXPECT_THROW(u(3) = 1, IndexError);
  EXPECT_THROW(u.view([](const Array &x) { return broadcast_to(x, {2, 3}); }) += 1, ValueError);
  EXPECT_EQ(valuesOf(u), (Values{0, 1, 2}));
}

TEST(Variable, WritesReachBorrowedMemoryAlone) {
  Values memory{0, 1, 2, 3, 4, 5};
  const Variable columns = Variable::borrow(memory.data(), {{3, 2}, float64}, {1, 3});
  columns(slice(1, {})) = columns(slice(-1));
  function([](const Variable &v) { v(0) += 10; })(columns);
  EXPECT_EQ(memory, (Values{10, 0, 1, 13, 3, 4}));
  const Variable readOnly(asarray(memory.data(), {6, float64}, 1, {}));
  EXPECT_THROW(readOnly(0) = 1, ValueError);
}

TEST(Variable, AFunctionWritesToArgumentsAndCaptures) {
  const Variable calls(zeros(1)), u = counting(4);
  const auto step = function([&](const Variable &v, const Array &c) {
    calls += 1;
    v(v > 2) = 0;
    v(slice(1, {})) += c * v(slice(-1));
    return v(slice(1));
  });
  step(u, asarray(1.0));
  step(u, asarray(0.0)).assign(-1);
  EXPECT_EQ(valuesOf(u), (Values{-1, 1, 0, 2}));
  EXPECT_EQ(calls.item<int>(), 2);
  EXPECT_EQ(step.trace_count(), 1);
}

TEST(Variable, OverlappingArgumentsSeeEachOthersWrites) {
  const Variable u = counting(3);
  const auto f = function([](const auto &a, const auto &b) {
    a(1) = 8;
    return sum(b);
  });
  EXPECT_EQ(f(u(slice(2)), u(slice(1, {}))).item<int>(), 10);
}

TEST(Variable, ACompiledFunctionTakesASnapshot) {
  const Variable weights = counting(3);
  const auto total = function([&](const Array &x) { return sum(weights * x); });
  const Compiled compiled = total.compile(Spec{{}, float64});
  weights += 1;
  EXPECT_EQ(total(asarray(1.0)).item<int>(), 6);
  const double factor = 1;
  double result = 0;
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  compiled.run({&factor}, {&result}, scratch.data()).throw_if_failed();
  EXPECT_EQ(result, 3);
  const auto writes = function([&](const Array &x) { weights += x; });
  EXPECT_THROW(writes.compile(Spec{{}, float64}), ValueError);
}

TEST(Variable, LoopsAndGradientsGoThroughWrites) {
  const auto lastProduct = [](const Variable &v) {
    fori_loop(
        1, 4,
        [&](const Array &i, const Array &carry) {
          v(i) *= v(i - 1);
          return carry;
        },
        0);
    return Array(v(3));
  };
  const Variable u(arange(1, 5, 1, float64));
  EXPECT_EQ(valuesOf(grad(lastProduct)(u)), (Values{24, 12, 8, 6}));
  EXPECT_EQ(valuesOf(function(grad(lastProduct))(u)), (Values{24, 12, 8, 6}));
  EXPECT_EQ(valuesOf(u), (Values{1, 2, 3, 4}));

  GradientTape tape;
  tape.watch(u);
  const Array product = lastProduct(u);
  EXPECT_EQ(valuesOf(tape.gradient(product, u)), (Values{24, 12, 8, 6}));
  EXPECT_EQ(valuesOf(u), (Values{1, 2, 6, 24}));
}

TEST(Variable, ThreadsLoseNoWriteAndSeeNoSnapshotChange) {
  constexpr int kThreads = 4, kRounds = 200;
  const Variable a(zeros({kThreads, 64}));
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int row = 0; row < kThreads; ++row)
      threads.emplace_back([&a, row] {
        for (int round = 0; round < kRounds; ++round) {
          const Array snapshot = a;
          const Values before = valuesOf(snapshot);
          a(row) += 1;
          EXPECT_EQ(valuesOf(snapshot), before);
        }
      });
  }
  EXPECT_EQ(valuesOf(a), Values(a.size(), kRounds));
}

} // namespace
} // namespace tnp
