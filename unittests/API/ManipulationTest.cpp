// Tests the functions that change an array's shape or the order of its axes.
#include "TestUtil.h"

namespace tnp::test {
namespace {

Array counting(const Shape &shape) { return tabulate(shape, int64, std::identity()); }

TEST(Manipulation, ReshapeKeepsRowMajorOrder) {
  const auto reshapes = [](const Array &a) {
    return Checks{
        {"dense", a.reshape({3, 2}), counting({3, 2})},
        {"inferred extent", reshape(a, {1, -1, 2}), counting({1, 3, 2})},
        {"transposed", a.T().reshape({2, 3}), asarray({{0, 3, 1}, {4, 2, 5}})},
        {"reversed", ravel(a(kReversed)), asarray({3, 4, 5, 0, 1, 2})},
        {"strided", ravel(a(slice(), slice({}, {}, 2))), asarray({0, 2, 3, 5})},
        {"broadcast", ravel(broadcast_to(a(0), {2, 3})), asarray({0, 1, 2, 0, 1, 2})},
        {"computed", (a + a(0)).reshape({3, 2}) + 1, asarray({{1, 3}, {5, 4}, {6, 8}})},
        {"to no axes", a(1, slice(1)).reshape({}), asarray(3)},
        {"from no axes", ravel(a(1, 1)), asarray({4})},
        {"empty", a(slice(0)).reshape({5, -1, 2}), zeros({5, 0, 2}, int64)},
    };
  };
  expectBothWays(reshapes, counting({2, 3}));
}

TEST(Manipulation, TransposeTakesEveryPermutation) {
  const auto transposes = [](const Array &a) {
    constexpr std::array kStrides{15, 5, 1};
    Checks checks;
    std::vector<int> axes{0, 1, 2};
    do {
      const Shape shape{a.shape()[axes[0]], a.shape()[axes[1]], a.shape()[axes[2]]};
      const auto source = [&](std::int64_t k) {
        return (k / (shape[1] * shape[2]) * kStrides[axes[0]]) +
               (k / shape[2] % shape[1] * kStrides[axes[1]]) + (k % shape[2] * kStrides[axes[2]]);
      };
      checks.push_back(
          {testing::PrintToString(axes), transpose(a, axes), tabulate(shape, int64, source)});
    } while (std::ranges::next_permutation(axes).found);
    return checks;
  };
  expectBothWays(transposes, counting({2, 3, 5}));
}

TEST(Manipulation, ShorthandsForTransposes) {
  const Array a = counting({2, 3, 5});
  expectAll({
      {"default", transpose(a), transpose(a, {2, 1, 0})},
      {"T", a.T(), transpose(a, {2, 1, 0})},
      {"mT", a.mT(), transpose(a, {0, 2, 1})},
      {"negative axes", transpose(a, {-1, 0, -2}), transpose(a, {2, 0, 1})},
      {"swapaxes", swapaxes(a, 0, -2), transpose(a, {1, 0, 2})},
      {"one axis with itself", swapaxes(a, 1, 1), a},
      {"no axes", asarray(1).T(), asarray(1)},
  });
}

TEST(Manipulation, AxesOfExtentOneComeAndGo) {
  const auto results = [](const Array &a) {
    return Checks{
        {"expand first", expand_dims(a, 0), counting({1, 1, 3, 1})},
        {"expand last", expand_dims(a, -1), counting({1, 3, 1, 1})},
        {"squeeze all", squeeze(a), counting(3)},
        {"squeeze one", squeeze(a, -1), counting({1, 3})},
        {"squeeze both", squeeze(a, {0, 2}), counting(3)},
        {"stretch", broadcast_to(a(0), {3, 2}), asarray({{0, 0}, {1, 1}, {2, 2}})},
        {"stretch to none", broadcast_to(a, {0, 3, 2}), zeros({0, 3, 2}, int64)},
    };
  };
  expectBothWays(results, counting({1, 3, 1}));
}

TEST(Manipulation, CopiesOnlyWhenItMust) {
  const Array a = counting({2, 3});
  const std::int64_t *data = a.span<std::int64_t>().data();
  for (const Array &same : {a.reshape({3, 2}), ravel(a), a.T().T(), ascontiguousarray(a)})
    EXPECT_EQ(same.span<std::int64_t>().data(), data);

  const Array copy = ascontiguousarray(a.T());
  EXPECT_TRUE(std::ranges::equal(copy.span<std::int64_t>(), std::array{0, 3, 1, 4, 2, 5}));
  EXPECT_THAT(ascontiguousarray(asarray(7)), Is(asarray({7})));
}

} // namespace
} // namespace tnp::test
