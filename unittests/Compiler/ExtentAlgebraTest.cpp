// Holds the algebra of extents against plain integers, on random expressions.
#include "Core/Conditions.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace tnp::core {
namespace {

constexpr std::int64_t kBound = 5;
/// The values of two open axes, a loop's index below the first, and an integer of either sign.
using Point = std::array<std::int64_t, 4>;

std::vector<Point> allPoints() {
  std::vector<Point> points;
  for (std::int64_t n = 1; n <= kBound; ++n)
    for (std::int64_t m = 0; m <= kBound; ++m)
      for (std::int64_t i = 0; i < n; ++i)
        for (std::int64_t k = -3; k <= 3; ++k)
          points.push_back({n, m, i, k});
  return points;
}

std::array<Extent, 4> allSymbols() {
  const Extent n = openSymbol(0, 2, kBound);
  return {n, openSymbol(1, 2, kBound), computedSymbol(2, 0, n - 1), computedSymbol(3, -3, 3)};
}

/// The same `seed` gives the same expression, of symbols or of numbers.
Extent randomExpression(std::mt19937 &engine, const std::array<Extent, 4> &leaves, int depth) {
  if (depth == 0 || engine() % 6 == 0)
    return engine() % 4 == 0 ? Extent(static_cast<int>(engine() % 9) - 3) : leaves[engine() % 4];
  const Extent a = randomExpression(engine, leaves, depth - 1);
  const Extent b = randomExpression(engine, leaves, depth - 1);
  switch (engine() % 10) {
  case 0:
    return a + b;
  case 1:
    return a - b;
  case 2:
    return a * b;
  case 3:
    return a / (static_cast<int>(engine() % 7) - 2);
  case 4:
    return a / (max(b, 0) + 1);
  case 5:
    return max(a, b);
  case 6:
    return min(a, b);
  case 7:
    return clamped(a, 0, max(b, 0));
  case 8:
    return a % (static_cast<int>(engine() % 4) + 2);
  default:
    return ifNegative(a, a + b, a);
  }
}

Extent expressionOf(unsigned seed, const std::array<Extent, 4> &leaves) {
  std::mt19937 engine(seed);
  return randomExpression(engine, leaves, 3);
}

constexpr unsigned kExpressions = 300;

TEST(ExtentAlgebra, CanonicalFormsKeepTheirValues) {
  const std::vector<Point> points = allPoints();
  for (unsigned seed = 0; seed < kExpressions; ++seed) {
    const Extent extent = expressionOf(seed, allSymbols());
    for (std::size_t next = seed % 11; next < points.size(); next += 11) {
      const auto [n, m, i, k] = points[next];
      ASSERT_EQ(evaluate(extent, points[next]), expressionOf(seed, {n, m, i, k}).value())
          << spell(extent) << " at " << n << ' ' << m << ' ' << i << ' ' << k;
    }
  }
}

TEST(ExtentAlgebra, ProofsAndBoundsHoldAtEveryPoint) {
  const std::vector<Point> points = allPoints();
  for (unsigned seed = 0; seed < kExpressions; ++seed) {
    const Extent extent = expressionOf(seed, allSymbols());
    const NumberRange range = rangeOf(extent);
    const Extent bound = upperBoundOf(extent).value();
    EXPECT_FALSE(isComputed(bound));
    std::vector<std::int64_t> values;
    for (const Point &point : points) {
      values.push_back(evaluate(extent, point));
      ASSERT_LE(values.back(), evaluate(bound, point)) << spell(extent);
    }
    const auto [lowest, highest] = std::ranges::minmax(values);
    EXPECT_TRUE(range.lowest <= lowest && highest <= range.highest) << spell(extent);
    EXPECT_FALSE(surely(isBelow(lowest, extent)) || surely(isBelow(extent, highest)))
        << spell(extent);
  }
}

TEST(ExtentAlgebra, AMinimumBoundsAnIntegerOfAnyRange) {
  const Extent n = openSymbol(0, /*estimate=*/10), k = computedSymbol(1);
  EXPECT_EQ(spell(upperBoundOf(max(min(k, 8), 0)).value()), "8");
  EXPECT_EQ(spell(upperBoundOf(min(max(k, 2), n)).value()), "n0");
  EXPECT_EQ(spell(upperBoundOf(min(computedSymbol(1, -1000, 1000), 8)).value()), "8");
  EXPECT_FALSE(upperBoundOf(max(k, 8)));
}

TEST(ExtentAlgebra, ARemainderStaysBelowItsDivisor) {
  const Extent i = computedSymbol(1, 0, openSymbol(0, /*estimate=*/10));
  EXPECT_EQ(rangeOf((i + 7) % 4).highest, 3);
  EXPECT_EQ(rangeOf(2 - i % 4).lowest, -1);
  EXPECT_EQ(spell(upperBoundOf(i % 4 + 1).value()), "4");
}

TEST(ExtentAlgebra, AProductThatOverflowsProvesNothing) {
  const Extent n = openSymbol(0, /*estimate=*/10);
  for (int shift = 0; shift < 40; ++shift)
    EXPECT_FALSE(surely(isAtMost(n * (std::int64_t{1} << shift), 1000))) << shift;
}

TEST(ExtentAlgebra, SlicesWithinALoopsRangeNeedNoClamping) {
  const auto [n, m, i, k] = allSymbols();
  const Extent j = computedSymbol(4, i + 1, n - 1);
  EXPECT_EQ(spell(clamped(i + 1, 0, n)), "s2 + 1");
  EXPECT_EQ(spell(max(clamped(j, 0, n) - clamped(i, 0, n), 0)), "-s2 + s4");
  EXPECT_EQ(spell(max(max(n - 1, 0) - 1, 0)), "pos(n0 - 2)");
  EXPECT_EQ(spell(n * m * 6 / (m * 2)), "3*n0");
  EXPECT_EQ(spell((4 * n + 3) / 4), "n0");
}

} // namespace
} // namespace tnp::core
