// Tests reductions against plain loops, and their promises about rounding.
#include "TestUtil.h"

namespace tnp::test {
namespace {

using Values = std::vector<double>;

/// `combine` applied to the elements that share each position of the other axes.
Array naive(const Array &a, const std::vector<int> &axes, DType dtype,
            const std::function<double(const Values &)> &combine) {
  const auto kept = [&](int axis) { return std::ranges::count(axes, axis) == 0; };
  Shape shape;
  for (int axis = 0; axis < a.ndim(); ++axis)
    if (kept(axis))
      shape.push_back(a.shape()[axis]);

  std::vector<Values> groups(sizeOf(shape));
  const Values values = valuesOf(a);
  for (std::int64_t i = 0; i < a.size(); ++i) {
    std::int64_t group = 0;
    std::int64_t stride = a.size();
    for (int axis = 0; axis < a.ndim(); ++axis) {
      const std::int64_t extent = a.shape()[axis];
      stride /= extent;
      if (kept(axis))
        group = (group * extent) + (i / stride % extent);
    }
    groups[group].push_back(values[i]);
  }
  return tabulate(shape, dtype, [&](std::size_t i) { return combine(groups[i]); });
}

double total(const Values &v) { return std::reduce(v.begin(), v.end()); }
double average(const Values &v) { return total(v) / static_cast<double>(v.size()); }
double product(const Values &v) { return std::reduce(v.begin(), v.end(), 1.0, std::multiplies()); }
double largest(const Values &v) { return std::ranges::max(v); }
double smallest(const Values &v) { return std::ranges::min(v); }
double firstLargest(const Values &v) {
  return static_cast<double>(std::ranges::max_element(v) - v.begin());
}
double firstSmallest(const Values &v) {
  return static_cast<double>(std::ranges::min_element(v) - v.begin());
}

TEST(Reductions, EverySubsetOfAxes) {
  const std::vector<int> subsets[] = {{}, {0}, {1}, {2}, {0, 1}, {2, 0}, {1, 2}, {0, 1, 2}};
  const Array dense = digits({3, 19, 37}, 0, float32);
  const Array view = digits({74, 19, 3}, 1, float32).T()(kReversed, slice(), slice({}, {}, 2));
  for (const Array &input : {dense, view, digits({1, 5, 1}, 2, float32)}) {
    const auto reductions = [&](const Array &a) {
      Checks checks;
      for (const std::vector<int> &axes : subsets) {
        const std::string over = testing::PrintToString(axes);
        checks.push_back({"sum" + over, sum(a, axes), naive(input, axes, float32, total)});
        checks.push_back({"max" + over, max(a, axes), naive(input, axes, float32, largest)});
      }
      for (int axis : {0, 1, 2})
        checks.push_back({"argmax " + std::to_string(axis), argmax(a, axis),
                          naive(input, {axis}, int64, firstLargest)});
      return checks;
    };
    expectBothWays(reductions, input);
  }
}

TEST(Reductions, EveryFunctionOnEveryDType) {
  for (DType dtype : kDTypes) {
    SCOPED_TRACE(dtype);
    const bool isFloat = dtype == float32 || dtype == float64;
    const DType wide = isFloat ? dtype : dtype == uint8 ? uint64 : int64;
    const Array input = digits({19, 7}, 0, dtype);
    const auto rows = [&](DType result, const auto &f) { return naive(input, {1}, result, f); };
    const auto reductions = [&](const Array &a) {
      return Checks{
          {"sum", sum(a, 1), rows(wide, total)},
          {"prod", prod(a, 1), rows(wide, product)},
          {"mean", mean(a, 1), rows(isFloat ? dtype : float64, average)},
          {"max", max(a, 1), rows(dtype, largest)},
          {"min", min(a, 1), rows(dtype, smallest)},
          {"all", all(a, 1), rows(bool_, product)},
          {"any", any(a, 1), rows(bool_, total)},
          {"argmax", argmax(a, 1), rows(int64, firstLargest)},
          {"argmin", argmin(a, 1), rows(int64, firstSmallest)},
      };
    };
    expectBothWays(reductions, input);
  }
}

TEST(Reductions, Keywords) {
  const auto reductions = [](const Array &a) {
    return Checks{
        {"negative axis", sum(a, -2), asarray({300, 9}, uint64)},
        {"keepdims", sum(a, 1, {.keepdims = true}), asarray({205, 104}, uint64)(slice(), newaxis)},
        {"keepdims of all", min(a, std::nullopt, {.keepdims = true}), full({1, 1}, 4, uint8)},
        {"keepdims of argmax", argmax(a, 0, {.keepdims = true}), zeros({1, 2}, int64)},
        {"flat argmin", argmin(a.T()(kReversed)), asarray(1)},
        {"narrow dtype wraps", sum(a, 0, {.dtype = uint8}), asarray({44, 9}, uint8)},
        {"float dtype", mean(a, 0, {.dtype = float32}), asarray({150.0F, 4.5F})},
        {"no axes", sum(a(0, 0)), asarray(200, uint64)},
    };
  };
  expectBothWays(reductions, asarray({{200, 5}, {100, 4}}, uint8));
}

TEST(Reductions, EmptyAxesGiveTheIdentity) {
  const auto reductions = [](const Array &a) {
    return Checks{
        {"sum", sum(a, 1), zeros(2)},
        {"prod", prod(a, 1), ones(2)},
        {"mean", mean(a, 1), full(2, kNaN)},
        {"all", all(a), asarray(true)},
        {"any", any(a), asarray(false)},
        {"max for no columns", max(a, 0), zeros(0)},
        {"argmin for no columns", argmin(a, 0), zeros(0, int64)},
    };
  };
  expectBothWays(reductions, zeros({2, 0}));
}

TEST(Reductions, TheFirstNaNWinsWhereverItIs) {
  constexpr int kSide = 67;
  const auto reductions = [](const Array &a) {
    return Checks{
        {"sum", sum(a, 1), full(kSide, kNaN)},   {"max", max(a, 1), full(kSide, kNaN)},
        {"min", min(a, 0), full(kSide, kNaN)},   {"all", all(a), asarray(true)},
        {"argmax", argmax(a, 1), arange(kSide)}, {"argmin", argmin(a.T(), 0), arange(kSide)},
    };
  };
  const auto element = [](int k) {
    return k % kSide == k / kSide || k % kSide == kSide - 1 ? kNaN : k;
  };
  expectBothWays(reductions, tabulate({kSide, kSide}, float64, element));
}

TEST(Reductions, ExtremesAndTies) {
  constexpr std::int64_t kMin = std::numeric_limits<std::int64_t>::min();
  const auto reductions = [&](const Array &lowest, const Array &integers, const Array &plateau) {
    return Checks{
        {"max of -inf", max(lowest), asarray(-kInf)},
        {"argmax of -inf", argmax(lowest), asarray(0)},
        {"min of inf", min(-lowest), asarray(kInf)},
        {"max of the least integer", max(integers), asarray(kMin)},
        {"sum wraps", sum(integers), asarray(kMin)},
        {"argmax of a long tie", argmax(plateau), asarray(70'001)},
        {"argmin of a long tie", argmin(-plateau), asarray(70'001)},
    };
  };
  expectBothWays(reductions, full(35, -kInf), full(3, kMin),
                 tabulate(300'007, float64, [](int i) { return std::min(i, 70'001); }));
}

TEST(Reductions, LongSumsStayAccurateAlongEachAxis) {
  // Added one by one, this many tenths are off by a hundredth of their sum.
  constexpr int kLength = (1 << 20) + 3;
  const auto sums = [](const Array &tall, const Array &wide) {
    return std::array{sum(tall, 0), sum(wide, 1), sum(tall.T(), 1), sum(wide.T(), 0)};
  };
  const Array tall = ascontiguousarray(full({kLength, 3}, 0.1F, float32));
  const Array wide = ascontiguousarray(tall.T());
  const auto accurate = testing::Each(IsNear(full(3, kLength * double{0.1F}, float32), 1e-5));
  EXPECT_THAT(sums(tall, wide), accurate);
  EXPECT_THAT(function(sums)(tall, wide), accurate);
}

TEST(Reductions, TheThreadCountDoesNotChangeTheBits) {
  const auto sums = [](const Array &a) {
    return std::array{sum(a), sum(a, 0), sum(a, 1), sum(a.reshape({-1, 3}), 0)};
  };
  const Array a = reals({1203, 1001}, 0, float32);
  const auto run = [&](int threads) {
    const ThreadCount scope(threads);
    return tree::leaves(std::pair(sums(a), function(sums)(a)));
  };
  const std::vector<Array> serial = run(1);
  for (int threads : {2, 5}) {
    const std::vector<Array> parallel = run(threads);
    for (std::size_t i = 0; i < serial.size(); ++i)
      EXPECT_THAT(parallel[i], Is(serial[i])) << threads << " threads, result " << i;
  }
}

} // namespace
} // namespace tnp::test
