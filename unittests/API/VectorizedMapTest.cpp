// Tests that a map equals stacked calls, and that it composes with the other transformations.
#include "Catalogue.h"

namespace tnp::test {
namespace {

/// `row(i)` for each `i` below `count`, stacked on the host.
Array stack(int count, const std::function<Array(int)> &row) {
  std::vector<double> values;
  Spec spec;
  for (int i = 0; i < count; ++i) {
    const Array result = row(i);
    std::ranges::copy(valuesOf(result), std::back_inserter(values));
    spec = result.spec();
  }
  spec.shape.insert(0, count);
  return tabulate(spec.shape, spec.dtype, [&](std::size_t i) { return values[i]; });
}

/// Unlike any extent of a row, so that a misplaced batch axis shows.
constexpr int kBatch = 7;

class EachMap : public testing::TestWithParam<Use> {};
INSTANTIATE_TEST_SUITE_P(Float, EachMap, testing::ValuesIn(floatUses()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Discrete, EachMap, testing::ValuesIn(discreteUses()),
                         testing::PrintToStringParamName());

TEST_P(EachMap, EqualsStackedCalls) {
  const auto &f = GetParam().f;
  const Array xs = reals({kBatch, 3, 4}, 1);
  const Array ys = reals({kBatch, 3, 4}, 2);
  const auto both = IsClose(stack(kBatch, [&](int i) { return f(xs(i), ys(i)); }));
  const auto onlyX = IsClose(stack(kBatch, [&](int i) { return f(xs(i), ys(0)); }));
  const auto onlyY = IsClose(stack(kBatch, [&](int i) { return f(xs(0), ys(i)); }));

  EXPECT_THAT(vectorized_map(f, xs, ys), both);
  const auto maps = function([&](const Array &as, const Array &bs) {
    const Array a0 = as(0);
    const Array b0 = bs(0);
    return std::array{vectorized_map(f, as, bs),
                      vectorized_map([&](const Array &a) { return f(a, b0); }, as),
                      vectorized_map([&](const Array &b) { return f(a0, b); }, bs)};
  });
  EXPECT_THAT(maps(xs, ys), testing::ElementsAre(both, onlyX, onlyY));
}

TEST(VectorizedMap, CallsItsFunctionOnceWithOneRow) {
  std::vector<Shape> seen;
  const auto note = [&](const Array &row) {
    seen.push_back(row.shape());
    return row;
  };
  vectorized_map(note, ones({kBatch, 3}));
  EXPECT_EQ(seen, std::vector{Shape{3}});
}

TEST(VectorizedMap, Batches) {
  const auto maps = [](const Array &a) {
    const auto constant = [](const Array &) { return arange(2); };
    const auto total = [](const Array &row) { return sum(row); };
    return Checks{
        {"a leading 1 broadcasts", vectorized_map(add, a(slice(1)), a), a(0) + a},
        {"only a leading 1", vectorized_map(negative, a(slice(1))), -a(slice(1))},
        {"rows of unlike rank", vectorized_map(multiply, a(slice(), 0), a),
         a(slice(), slice(1)) * a},
        {"a constant result", vectorized_map(constant, a), broadcast_to(arange(2), {3, 2})},
        {"a transposed batch", vectorized_map(total, a.T()), sum(a, 0)},
        {"an empty batch", vectorized_map(total, a(slice(0))), zeros(0)},
        {"1 with an empty batch", vectorized_map(add, a(slice(1)), a(slice(0))), zeros({0, 5})},
        {"empty rows", vectorized_map(total, a(slice(), slice(0))), zeros(3)},
    };
  };
  expectBothWays(maps, digits({3, 5}));
}

TEST(VectorizedMap, NeedsOneLeadingExtent) {
  const auto refused = ThrowsWith<ValueError>("vectorized_map: ");
  EXPECT_THAT([] { vectorized_map(add, ones(2), ones(3)); }, refused);
  EXPECT_THAT([] { vectorized_map(negative, asarray(1.0)); }, refused);
  EXPECT_THAT([] { vectorized_map([](int n) { return asarray(n); }, 1); }, refused);
}

TEST(VectorizedMap, Nests) {
  const auto allPairs = [](const Array &as, const Array &bs) {
    const auto row = [&](const Array &a) {
      return vectorized_map([&](const Array &b) { return matmul(a, b); }, bs);
    };
    return Checks{{"dot products", vectorized_map(row, as), matmul(as, bs.T())}};
  };
  expectBothWays(allPairs, digits({3, 5}, 1), digits({kBatch, 5}, 2));
}

TEST(VectorizedMap, ComposesInEveryOrder) {
  const Array w = reals({4, 2}, 1);
  const auto f = [&](const Array &x) { return sum(square(matmul(x, w))); };
  const auto map = [](const auto &g) {
    return [g](const Array &rows) { return vectorized_map(g, rows); };
  };
  // Rows are independent, so the gradient of their sum is the stack of their gradients.
  const auto diff = [](const auto &g) { return grad([g](const Array &x) { return sum(g(x)); }); };

  const Array xs = reals({kBatch, 4}, 2);
  const auto expected = IsClose(2 * matmul(matmul(xs, w), w.T()));
  EXPECT_THAT(map(diff(f))(xs), expected);
  EXPECT_THAT(diff(map(f))(xs), expected);
  EXPECT_THAT(function(map(diff(f)))(xs), expected);
  EXPECT_THAT(function(diff(map(f)))(xs), expected);
  EXPECT_THAT(map(function(diff(f)))(xs), expected);
  EXPECT_THAT(diff(function(map(f)))(xs), expected);
  EXPECT_THAT(map(diff(function(f)))(xs), expected);
  EXPECT_THAT(diff(map(function(f)))(xs), expected);
}

TEST(VectorizedMap, PerExampleGradientsOfSharedWeights) {
  const auto loss = [](const Array &weights, const Array &x) {
    return sum(square(maximum(matmul(x(newaxis, slice(1, {}, 2)), weights) - 4, 0)));
  };
  const Array w = reals({3, 5}, 1);
  const auto perExample = [&](const Array &rows) {
    return vectorized_map([&](const Array &x) { return grad<0, 1>(loss)(w, x); }, rows);
  };
  const Array xs = reals({kBatch, 6}, 2);
  const auto expected =
      testing::FieldsAre(IsClose(stack(kBatch, [&](int i) { return grad<0>(loss)(w, xs(i)); })),
                         IsClose(stack(kBatch, [&](int i) { return grad<1>(loss)(w, xs(i)); })));
  EXPECT_THAT(perExample(xs), expected);
  EXPECT_THAT(function(perExample)(xs), expected);
}

} // namespace
} // namespace tnp::test
