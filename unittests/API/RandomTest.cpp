// Tests the distribution of random numbers, and when they repeat.
#include "TestUtil.h"

#include <numbers>
#include <set>

namespace tnp::test {
namespace {

using testing::Not;

bool allDiffer(const Array &a) {
  const std::vector<double> values = valuesOf(a);
  return std::set(values.begin(), values.end()).size() == values.size();
}

TEST(Random, ShapesAndDType) {
  EXPECT_EQ(random::randn().spec(), (Spec{{}, float64}));
  EXPECT_EQ(random::randn(3, 5).spec(), (Spec{{3, 5}, float64}));
  EXPECT_EQ(random::standard_normal({2, 0}).spec(), (Spec{{2, 0}, float64}));
}

TEST(Random, IsStandardNormal) {
  constexpr int kCount = 200'001;
  random::seed(0);
  const std::vector<double> x = valuesOf(random::randn(kCount + 1));
  // Each estimate may be five of its standard errors off.
  const auto expectMean = [](const auto &term, double expected, double variance) {
    double total = 0;
    for (int i = 0; i < kCount; ++i)
      total += term(i);
    EXPECT_NEAR(total / kCount, expected, 5 * std::sqrt(variance / kCount));
  };
  expectMean([&](int i) { return x[i]; }, 0, 1);
  expectMean([&](int i) { return std::pow(x[i], 2); }, 1, 2);
  expectMean([&](int i) { return std::pow(x[i], 3); }, 0, 15);
  expectMean([&](int i) { return std::pow(x[i], 4); }, 3, 96);
  expectMean([&](int i) { return x[i] * x[i + 1]; }, 0, 1);
  for (double bound : {-3.0, -1.0, 0.0, 0.5, 2.0}) {
    const double share = std::erfc(-bound / std::numbers::sqrt2) / 2;
    expectMean([&](int i) { return x[i] < bound ? 1 : 0; }, share, share * (1 - share));
  }
}

TEST(Random, TheSeedDecidesTheStream) {
  const auto draw = [](std::uint64_t seed) {
    random::seed(seed);
    return random::randn(7);
  };
  const Array first = draw(1);
  EXPECT_THAT(random::randn(7), Not(Is(first)));
  EXPECT_THAT(draw(1), Is(first));
  EXPECT_THAT(draw(2), Not(Is(first)));
  EXPECT_THAT(draw(1 + (1UL << 32)), Not(Is(first)));
}

TEST(Random, TheThreadCountDoesNotChangeTheStream) {
  const auto draw = [](int threads) {
    const ThreadCount scope(threads);
    random::seed(0);
    return random::randn(300'007);
  };
  EXPECT_THAT(draw(5), Is(draw(1)));
}

TEST(Random, CompiledCodeDrawsWhatEagerCodeDoes) {
  const auto draws = [] {
    std::ignore = random::randn(2);
    return std::array{random::randn(3, 5), random::randn(), random::randn(3, 5)};
  };
  const auto stream = [](const auto &f) {
    random::seed(7);
    return tree::leaves(std::tuple{f(), random::randn(4), f()});
  };
  const auto compiled = function(draws);
  const std::vector<Array> expected = stream(draws);
  const std::vector<Array> actual = stream(compiled);
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_THAT(actual[i], Is(expected[i])) << "draw " << i;
  EXPECT_EQ(compiled.trace_count(), 1);
}

TEST(Random, EachCallDrawsAfresh) {
  random::seed(0);
  const auto inner = function([] { return random::randn(5); });
  const auto outer = function([&] { return std::pair(inner(), inner()); });
  const auto [first, second] = outer();
  EXPECT_THAT(second, Not(Is(first)));
  EXPECT_THAT(outer().first, Not(Is(first)));
}

TEST(Random, EachRowOfAMapDrawsAfresh) {
  random::seed(0);
  const auto noisyRow = [](const Array &x) { return x + random::randn(3); };
  const auto noisyMatrix = [&](const Array &x) { return vectorized_map(noisyRow, x); };
  EXPECT_TRUE(allDiffer(noisyMatrix(zeros({5, 3}))));
  EXPECT_TRUE(allDiffer(function(noisyMatrix)(zeros({5, 3}))));
  EXPECT_TRUE(allDiffer(vectorized_map(noisyMatrix, zeros({4, 5, 3}))));
  EXPECT_TRUE(allDiffer(vectorized_map(function(noisyRow), zeros({5, 3}))));
}

TEST(Random, AGradientReusesTheForwardDraw) {
  random::seed(0);
  const auto noisy = [](const Array &x) { return x * random::randn(); };
  const Array one = asarray(1.0);
  for (const auto &[value, slope] :
       {value_and_grad(noisy)(one), function(value_and_grad(noisy))(one),
        value_and_grad(function(noisy))(one)})
    EXPECT_THAT(slope, Is(value));
}

} // namespace
} // namespace tnp::test
