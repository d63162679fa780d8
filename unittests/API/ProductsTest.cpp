// Tests matrix and tensor products against plain loops, on numbers that make them exact.
#include "TestUtil.h"

namespace tnp::test {
namespace {

/// The product of two matrices. It goes through int64, so that narrow integers wrap.
Array naive(const Array &a, const Array &b) {
  const std::int64_t rows = a.shape()[0];
  const std::int64_t depth = a.shape()[1];
  const std::int64_t columns = b.shape()[1];
  const std::vector<double> left = valuesOf(a);
  const std::vector<double> right = valuesOf(b);
  std::vector<double> sums(rows * columns);
  for (std::int64_t i = 0; i < rows; ++i)
    for (std::int64_t k = 0; k < depth; ++k)
      for (std::int64_t j = 0; j < columns; ++j)
        sums[(i * columns) + j] += left[(i * depth) + k] * right[(k * columns) + j];
  return tabulate({rows, columns}, promote_types(a.dtype(), b.dtype()),
                  [&](std::size_t i) { return static_cast<std::int64_t>(sums[i]); });
}

void expectProduct(const Array &a, const Array &b) {
  SCOPED_TRACE(testing::Message() << a.dtype() << a.shape() << " @ " << b.dtype() << b.shape());
  const Array expected = naive(a, b);
  EXPECT_THAT(matmul(a, b), Is(expected));
  EXPECT_THAT(function(matmul)(a, b), Is(expected));
}

TEST(Products, SizesAroundTilesAndPanels) {
  constexpr std::array<int, 3> kSizes[] = {
      {1, 1, 1},   {3, 5, 7},    {13, 1, 33},   {1, 300, 67},  {67, 300, 1},
      {517, 9, 2}, {64, 64, 64}, {7, 1031, 19}, {19, 7, 1031}, {259, 515, 261}};
  for (DType dtype : {float32, float64})
    for (const auto [rows, depth, columns] : kSizes)
      expectProduct(digits({rows, depth}, 1, dtype), digits({depth, columns}, 2, dtype));
}

TEST(Products, EveryDType) {
  for (DType dtype : {uint8, int32, int64})
    expectProduct(digits({9, 41}, 1, dtype), digits({41, 35}, 2, dtype));
  expectProduct(digits({9, 3}, 1, bool_), digits({3, 35}, 2, bool_));
  expectProduct(ones({2, 256}, bool_), ones({256, 2}, bool_));
  expectProduct(digits({3, 5}, 1, int32), digits({5, 7}, 2, float32));
}

TEST(Products, Empty) {
  for (const auto [rows, depth, columns] : {std::array{0, 3, 2}, {2, 0, 3}, {2, 3, 0}})
    expectProduct(ones({rows, depth}), ones({depth, columns}));
  EXPECT_THAT(matmul(ones({0, 4, 3}), ones({3, 2})), Is(zeros({0, 4, 2})));
}

TEST(Products, ViewsAsOperands) {
  const auto views = [](const Array &a) {
    const Slice first = slice(45);
    return std::array{a(first, first), a(first, first).T(), a(slice({}, {}, 2), slice({}, {}, -2)),
                      broadcast_to(a(3, first), {45, 45})};
  };
  const Array input = digits({90, 90}, 0, float32);
  const auto known = views(input);
  const auto products = [&](const Array &a) {
    const auto operands = views(a);
    Checks checks;
    for (std::size_t i = 0; i < operands.size(); ++i)
      for (std::size_t j = 0; j < operands.size(); ++j)
        checks.push_back({std::to_string(i) + " @ " + std::to_string(j),
                          matmul(operands[i], operands[j]), naive(known[i], known[j])});
    return checks;
  };
  expectBothWays(products, input);
}

TEST(Products, AVectorLosesItsAxis) {
  const auto products = [](const Array &m, const Array &v) {
    return Checks{
        {"matrix, vector", matmul(m, v), asarray({14.0, 32.0})},
        {"vector, matrix", matmul(v, m.T()), asarray({14.0, 32.0})},
        {"vector, vector", matmul(v, v), asarray(14.0)},
        {"batch, vector", matmul(broadcast_to(m, {2, 2, 3}), v),
         full({2, 2}, asarray({14.0, 32.0}))},
        {"vector, batch", matmul(v, m.reshape({2, 3, 1})), asarray({14.0, 32.0}).reshape({2, 1})},
    };
  };
  expectBothWays(products, asarray({{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}}), asarray({1.0, 2.0, 3.0}));
}

TEST(Products, BatchesBroadcast) {
  const Array left = digits({2, 1, 5, 7}, 1);
  const Array right = digits({3, 7, 19}, 2);
  const auto products = [&](const Array &a, const Array &b) {
    const Array both = matmul(a, b);
    const Array sharedRight = matmul(a, b(0));
    const Array sharedLeft = matmul(a(0, 0), b);
    Checks checks;
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 3; ++j)
        checks.push_back({"both", both(i, j), naive(left(i, 0), right(j))});
      checks.push_back({"shared right", sharedRight(i, 0), naive(left(i, 0), right(0))});
      checks.push_back({"shared left", sharedLeft(i), naive(left(0, 0), right(i))});
    }
    return checks;
  };
  expectBothWays(products, left, right);
}

TEST(Products, TensordotIsAProductOfReshapedOperands) {
  const Array left = digits({2, 3, 5}, 1);
  const Array right = digits({3, 5, 7}, 2);
  const Array overTwo = naive(left.reshape({2, 15}), right.reshape({15, 7}));
  const Array overOne = naive(left.reshape({6, 5}), swapaxes(right, 0, 1).reshape({5, 21}));
  const Array outer = naive(left.reshape({30, 1}), right.reshape({1, 105}));
  const auto products = [&](const Array &a, const Array &b) {
    return Checks{
        {"default", tensordot(a, b), overTwo},
        {"pairs in another order", tensordot(a, b, {2, 1}, {1, 0}), overTwo},
        {"transposed", tensordot(a.T(), b, {1, 0}, {0, 1}), overTwo},
        {"one pair", tensordot(a, b, -1, 1), overOne.reshape({2, 3, 3, 7})},
        {"no pair", tensordot(a, b, 0), outer.reshape({2, 3, 5, 3, 5, 7})},
    };
  };
  expectBothWays(products, left, right);
}

TEST(Products, NonFiniteValuesReachOnlyTheirOwnRow) {
  const Array a = asarray({{kInf, 1.0}, {2.0, 3.0}});
  const Array b = asarray({{0.0, 1.0}, {1.0, 1.0}});
  EXPECT_THAT(matmul(a, b), Is(asarray({{kNaN, kInf}, {3.0, 5.0}})));
}

TEST(Products, TheThreadCountDoesNotChangeTheBits) {
  const Array a = reals({261, 515}, 1, float32);
  const Array b = reals({515, 259}, 2, float32);
  const auto run = [&](int threads) {
    const ThreadCount scope(threads);
    return std::pair(matmul(a, b), function(matmul)(a, b));
  };
  const auto [eager, compiled] = run(1);
  for (int threads : {2, 5})
    EXPECT_THAT(run(threads), testing::Pair(Is(eager), Is(compiled)));
}

} // namespace
} // namespace tnp::test
