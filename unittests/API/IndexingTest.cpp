// Tests basic indexing against NumPy's results.
#include "TestUtil.h"

namespace tnp::test {
namespace {

TEST(Indexing, SlicesFollowPython) {
  constexpr std::int64_t kMin = std::numeric_limits<std::int64_t>::min();
  constexpr std::int64_t kMax = std::numeric_limits<std::int64_t>::max();
  const std::pair<Slice, std::vector<std::int64_t>> cases[] = {
      {slice(), {0, 1, 2, 3, 4}},
      {slice(2), {0, 1}},
      {slice(-1), {0, 1, 2, 3}},
      {slice(1, 4), {1, 2, 3}},
      {slice(-2, {}), {3, 4}},
      {slice(-50, 50), {0, 1, 2, 3, 4}},
      {slice({}, {}, 2), {0, 2, 4}},
      {slice(1, {}, 3), {1, 4}},
      {slice({}, {}, -1), {4, 3, 2, 1, 0}},
      {slice(3, 0, -2), {3, 1}},
      {slice(50, -50, -3), {4, 1}},
      {slice(kMin, kMax, kMax), {0}},
      {slice(kMax, kMin, kMin), {4}},
      {slice(3, 3), {}},
      {slice(4, 1), {}},
      {slice(5, {}), {}},
      {slice(1, 4, -1), {}},
      {slice(-50, {}, -1), {}},
  };
  const auto slices = [&](const Array &a) {
    Checks checks;
    for (const auto &[range, expected] : cases)
      checks.push_back({"case " + std::to_string(checks.size()), a(range), asarray(expected)});
    return checks;
  };
  expectBothWays(slices, arange(5));
}

TEST(Indexing, ItemsCombine) {
  const auto views = [](const Array &a) {
    return Checks{
        {"element", a(1, -1, 2), asarray(22)},
        {"leading axes", a(1, 0), asarray({12, 13, 14, 15})},
        {"middle axis", a(slice(), 1, slice(2)), asarray({{4, 5}, {16, 17}})},
        {"ellipsis first", a(ellipsis, -1), asarray({{3, 7, 11}, {15, 19, 23}})},
        {"ellipsis between", a(0, ellipsis, 1), asarray({1, 5, 9})},
        {"ellipsis of no axes", a(0, 1, ellipsis, 2), asarray(6)},
        {"newaxis", a(1, newaxis, slice(1, 3), 0), asarray({16, 20}).reshape({1, 2})},
        {"newaxis last", a(ellipsis, newaxis), arange(24).reshape({2, 3, 4, 1})},
        {"no items", a(), a},
        {"of no axes", a(0, 0, 3)(newaxis, ellipsis), asarray({3})},
        {"of a view", a(1, kReversed)(slice(1, 3), slice({}, {}, -2)),
         asarray({{19, 17}, {15, 13}})},
        {"of a transpose", a.T()(3, slice(1, 3)), asarray({{7, 19}, {11, 23}})},
        {"of an empty view", a(slice(), slice(0))(1, kReversed), zeros({0, 4}, int64)},
    };
  };
  expectBothWays(views, arange(24).reshape({2, 3, 4}));
}

TEST(Indexing, TakesAListMadeAtRunTime) {
  const std::vector<Index> items{1, slice(1, 3)};
  EXPECT_THAT(arange(6).reshape({2, 3}).index(items), Is(asarray({4, 5})));
}

TEST(Indexing, SharesMemory) {
  const Array a = reals({3, 4});
  EXPECT_EQ(a(1).span<double>().data(), &a.span<double>()[4]);
}

TEST(Indexing, RefusesWhatIsOutOfRange) {
  const std::vector<Index> cases[] = {{2}, {-3}, {0, 3}, {0, 0, 0}, {ellipsis, 0, ellipsis}};
  for (const std::vector<Index> &items : cases) {
    const auto discard = [&](const Array &a) {
      std::ignore = a.index(items);
      return a;
    };
    EXPECT_THROW(discard(ones({2, 3})), IndexError);
    EXPECT_THROW(function(discard)(ones({2, 3})), IndexError);
  }
  EXPECT_THROW(std::ignore = zeros(0)(0), IndexError);
  EXPECT_THROW(std::ignore = ones(3)(slice({}, {}, 0)), ValueError);
}

static_assert(!std::is_assignable_v<Array, int>, "a(0) = 1 must not compile");

} // namespace
} // namespace tnp::test
