// Tests the ways into an array and out of it.
#include "TestUtil.h"

namespace tnp::test {
namespace {

using testing::ElementsAre;

TEST(Creation, DefaultArrayIsEmpty) {
  const Array a;
  EXPECT_EQ(a.spec(), (Spec{{0}, float64}));
  EXPECT_EQ(a.size(), 0);
  EXPECT_THAT(-a, Is(a));
  EXPECT_THROW(a + 1, ValueError);
}

TEST(Creation, LiteralsDecideShapeAndDType) {
  const std::pair<Array, Spec> cases[] = {
      {asarray(true), {{}, bool_}},
      {asarray(1), {{}, int64}},
      {asarray(1.0F), {{}, float32}},
      {asarray(1.0), {{}, float64}},
      {asarray(1, uint8), {{}, uint8}},
      {asarray({1, 2, 3}), {{3}, int64}},
      {asarray({{1.0F, 2.0F, 3.0F}, {4.0F, 5.0F, 6.0F}}), {{2, 3}, float32}},
      {asarray({{{1, 2}}, {{3, 4}}, {{5, 6}}}, int32), {{3, 1, 2}, int32}},
  };
  for (const auto &[array, spec] : cases) {
    EXPECT_EQ(array.shape(), spec.shape);
    EXPECT_EQ(array.dtype(), spec.dtype);
    EXPECT_FALSE(array.is_weak());
  }
}

TEST(Creation, BracesAreRowMajor) {
  const Array a = asarray({{1, 2, 3}, {4, 5, 6}});
  EXPECT_EQ(a.ndim(), 2);
  EXPECT_EQ(a.size(), 6);
  EXPECT_THAT(a.to_vector<int>(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(a.T().to_vector<double>(), ElementsAre(1, 4, 2, 5, 3, 6));
}

template <class T> class RoundTrip : public testing::Test {};
TYPED_TEST_SUITE(RoundTrip, ElementTypes);

TYPED_TEST(RoundTrip, KeepsExtremesAndOwnsACopy) {
  using T = TypeParam;
  const std::vector<T> original{std::numeric_limits<T>::lowest(), 1, std::numeric_limits<T>::max()};
  std::vector<T> source = original;
  const Array a = asarray(source);
  source[1] = 0;
  EXPECT_EQ(a.dtype(), dtype_of<T>);
  EXPECT_EQ(itemsize(a.dtype()), sizeof(T));
  EXPECT_EQ(a.to_vector<T>(), original);
  EXPECT_TRUE(std::ranges::equal(a.span<T>(), original));
  EXPECT_EQ(a(2).item<T>(), original[2]);
}

TYPED_TEST(RoundTrip, FillsWithOneValue) {
  using T = TypeParam;
  constexpr DType kDType = dtype_of<T>;
  const auto filled = [](int value) {
    return tabulate({2, 3}, kDType, [&](std::size_t) { return value; });
  };
  EXPECT_THAT(zeros({2, 3}, kDType), Is(filled(0)));
  EXPECT_THAT(ones({2, 3}, kDType), Is(filled(1)));
  EXPECT_THAT(full({2, 3}, 7, kDType), Is(filled(7)));
  EXPECT_THAT(zeros_like(filled(1)), Is(filled(0)));
  EXPECT_THAT(ones_like(zeros({2, 3}), kDType), Is(filled(1)));
}

TEST(Creation, FullBroadcastsAnArray) {
  EXPECT_THAT(full({2, 2}, asarray({1, 2})), Is(asarray({{1, 2}, {1, 2}})));
  EXPECT_THAT(full({}, 2.5), Is(asarray(2.5)));
  EXPECT_FALSE(full(2, 2.5).is_weak());
}

TEST(Creation, FilledArraysTakeNoMemory) {
  const Array huge = ones({1L << 25, 1L << 25});
  EXPECT_EQ(huge.size(), 1L << 50);
  EXPECT_EQ(huge(-1, -1).item<double>(), 1);
}

TEST(Creation, Arange) {
  expectBothWays([] {
    return Checks{
        {"stop", arange(4), asarray({0, 1, 2, 3})},
        {"start", arange(-1, 2), asarray({-1, 0, 1})},
        {"step", arange(1, 8, 3), asarray({1, 4, 7})},
        {"backward", arange(5, 0, -2), asarray({5, 3, 1})},
        {"float stop", arange(2.5), asarray({0.0, 1.0, 2.0})},
        {"float step", arange(0, 1, 0.25), asarray({0.0, 0.25, 0.5, 0.75})},
        {"dtype", arange(3, float32), asarray({0.0F, 1.0F, 2.0F})},
        {"past 2^53", arange(1L << 60, (1L << 60) + 2), asarray({1L << 60, (1L << 60) + 1})},
        {"empty", arange(3, 1), zeros(0, int64)},
    };
  });
}

TEST(Creation, ItemCastsTheOnlyElement) {
  EXPECT_EQ(asarray(2.75).item<int>(), 2);
  EXPECT_EQ(full({1, 1}, 3).item<double>(), 3.0);
  EXPECT_TRUE(asarray(kNaN));
  EXPECT_FALSE(asarray(-0.0));
}

TEST(Creation, AViewOutlivesItsBase) {
  Array base = asarray({1, 2, 3});
  const Array view = base(slice(1, 3));
  base += 10;
  EXPECT_THAT(view, Is(asarray({2, 3})));
  EXPECT_THAT(base, Is(asarray({11, 12, 13})));
}

} // namespace
} // namespace tnp::test
