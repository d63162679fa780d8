// Tests that elementwise functions find their operands in any shape and layout.
#include "TestUtil.h"

namespace tnp::test {
namespace {

/// An array of shape (rows, columns) that holds `element(i, j)`.
Array matrix(int rows, int columns, const std::function<int(int, int)> &element) {
  return tabulate({rows, columns}, float32,
                  [&](int k) { return element(k / columns, k % columns); });
}

constexpr int kSide = 37;
int at(int i, int j) { return (100 * i) + j; }

TEST(Broadcasting, StretchesAxesOfExtentOne) {
  const auto sums = [](const Array &a) {
    const auto expected = [](const auto &other) {
      return matrix(kSide, kSide, [&](int i, int j) { return at(i, j) + other(i, j); });
    };
    return Checks{
        {"row", a + a(2), expected([](int, int j) { return at(2, j); })},
        {"column", a + a(slice(), slice(3, 4)), expected([](int i, int) { return at(i, 3); })},
        {"element", a(4, 5) + a, expected([](int, int) { return at(4, 5); })},
        {"outer", a(slice(), 0, newaxis) + a(0), matrix(kSide, kSide, at)},
        {"where", where(a(0) < 3, a(slice(), slice(1)), -1),
         matrix(kSide, kSide, [](int i, int j) { return j < 3 ? at(i, 0) : -1; })},
    };
  };
  expectBothWays(sums, matrix(kSide, kSide, at));
}

TEST(Broadcasting, AlternatingAxesOfHighRank) {
  const auto sums = [](const Array &a, const Array &b) {
    const auto expected = [](int k) {
      const auto index = [&](int axis) { return (k >> (5 - axis)) & 1; };
      return (4 * index(0)) + (2 * index(2)) + index(4) +
             (10 * ((4 * index(1)) + (2 * index(3)) + index(5)));
    };
    return Checks{{"sum", a + (10 * b), tabulate({2, 2, 2, 2, 2, 2}, int64, expected)}};
  };
  expectBothWays(sums, arange(8).reshape({2, 1, 2, 1, 2, 1}), arange(8).reshape({2, 1, 2, 1, 2}));
}

TEST(Broadcasting, ViewsAsArguments) {
  const Array a = matrix(2 * kSide, 2 * kSide, at);
  const Slice first = slice(kSide);
  const Slice odd = slice(1, {}, 2);
  const std::pair<Array, std::function<int(int, int)>> views[] = {
      {a(first, first), at},
      {a(first, first).T(), [](int i, int j) { return at(j, i); }},
      {a(odd, odd), [](int i, int j) { return at((2 * i) + 1, (2 * j) + 1); }},
      {a(first, first)(kReversed), [](int i, int j) { return at(kSide - 1 - i, j); }},
      {a(first, slice({}, {}, -2)), [](int i, int j) { return at(i, (2 * (kSide - j)) - 1); }},
      {broadcast_to(a(1, first), {kSide, kSide}), [](int, int j) { return at(1, j); }},
  };
  const auto compiled = function(subtract);
  for (const auto &[x, xAt] : views) {
    for (const auto &[y, yAt] : views) {
      const Array expected =
          matrix(kSide, kSide, [&](int i, int j) { return xAt(i, j) - yAt(i, j); });
      EXPECT_THAT(x - y, Is(expected));
      EXPECT_THAT(compiled(x, y), Is(expected));
    }
  }
  EXPECT_EQ(compiled.trace_count(), 1);
}

TEST(Broadcasting, LengthsAroundEachVectorWidthAndThreadSplit) {
  const std::vector<int> lengths{0, 1, 2, 3, 7, 8, 9, 15, 17, 31, 33, 63, 64, 65, 129, 300'007};
  const auto increments = [](const std::vector<Array> &arrays) {
    Checks checks;
    for (const Array &a : arrays)
      checks.push_back({std::to_string(a.size()), a + 1,
                        tabulate(a.shape(), a.dtype(), [](std::size_t i) { return i + 1; })});
    return checks;
  };
  for (DType dtype : {uint8, float32, float64}) {
    std::vector<Array> arrays;
    arrays.reserve(lengths.size());
    for (int length : lengths)
      arrays.push_back(tabulate(length, dtype, std::identity()));
    expectBothWays(increments, arrays);
  }
}

TEST(Broadcasting, EmptyAndZeroDimensional) {
  const auto results = [](const Array &empty, const Array &single) {
    return Checks{
        {"empty with a row", empty + ones(3), zeros({2, 0, 3})},
        {"one stretches to none", ones({1, 1}) * empty, zeros({2, 0, 3})},
        {"empty comparison", empty < single, zeros({2, 0, 3}, bool_)},
        {"no axes", single * single, asarray(9.0)},
    };
  };
  expectBothWays(results, zeros({2, 0, 3}), asarray(3.0));
}

TEST(Broadcasting, CompoundAssignmentRebinds) {
  const Array original = asarray({1.0, 2.0});
  Array a = original;
  a += 5;
  a *= 3;
  a -= original;
  a /= 2;
  a %= 3;
  EXPECT_THAT(a, Is(asarray({2.5, 0.5})));
  EXPECT_THAT(original, Is(asarray({1.0, 2.0})));
}

} // namespace
} // namespace tnp::test
