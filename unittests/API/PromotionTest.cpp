// Tests the dtype of mixed arithmetic against NumPy 2's.
#include "TestUtil.h"

namespace tnp::test {
namespace {

/// Rows and columns are in the order of `kDTypes`.
constexpr DType kOfArrays[6][6] = {
    {bool_, uint8, int32, int64, float32, float64},
    {uint8, uint8, int32, int64, float32, float64},
    {int32, int32, int32, int64, float64, float64},
    {int64, int64, int64, int64, float64, float64},
    {float32, float32, float64, float64, float32, float64},
    {float64, float64, float64, float64, float64, float64},
};

/// The rows are a weak bool, integer and float.
constexpr DType kWithScalars[3][6] = {
    {bool_, uint8, int32, int64, float32, float64},
    {int64, uint8, int32, int64, float32, float64},
    {float64, float64, float64, float64, float32, float64},
};

std::vector<Array> oneOfEachDType() {
  std::vector<Array> arrays;
  arrays.reserve(kDTypes.size());
  for (DType dtype : kDTypes)
    arrays.push_back(ones(3, dtype));
  return arrays;
}

TEST(Promotion, PromoteTypes) {
  for (std::size_t i = 0; i < kDTypes.size(); ++i)
    for (std::size_t j = 0; j < kDTypes.size(); ++j)
      EXPECT_EQ(promote_types(kDTypes[i], kDTypes[j]), kOfArrays[i][j]) << i << ", " << j;
}

TEST(Promotion, EveryPairOfArrays) {
  const auto sums = [](const std::vector<Array> &arrays) {
    Checks checks;
    for (std::size_t i = 0; i < arrays.size(); ++i)
      for (std::size_t j = 0; j < arrays.size(); ++j)
        checks.push_back({std::string(name(kDTypes[i])).append(" + ").append(name(kDTypes[j])),
                          arrays[i] + arrays[j], full(3, 2, kOfArrays[i][j])});
    return checks;
  };
  expectBothWays(sums, oneOfEachDType());
}

TEST(Promotion, EveryArrayWithEveryScalar) {
  const auto sums = [](const std::vector<Array> &scalars, const std::vector<Array> &arrays) {
    Checks checks;
    for (std::size_t i = 0; i < scalars.size(); ++i) {
      for (std::size_t j = 0; j < arrays.size(); ++j) {
        const auto what = std::string(name(kDTypes[j])) + " and scalar " + std::to_string(i);
        checks.push_back({what, arrays[j] + scalars[i], full(3, 2, kWithScalars[i][j])});
        checks.push_back({what, scalars[i] + arrays[j], full(3, 2, kWithScalars[i][j])});
      }
    }
    return checks;
  };
  expectBothWays(sums, std::vector<Array>{true, 1, 1.0}, oneOfEachDType());
}

TEST(Promotion, ScalarsAloneTakeTheDefaultDTypes) {
  const Array scalars[] = {true, 1, 1.0};
  constexpr DType kByKind[] = {bool_, int64, float64};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      EXPECT_THAT(add(scalars[i], scalars[j]), Is(asarray(2, kByKind[std::max(i, j)])));
}

TEST(Promotion, OnlyNumbersAreWeak) {
  const Array x = ones(3, float32);
  EXPECT_TRUE(Array(2.0).is_weak());
  EXPECT_EQ((x * Array(2.0)).dtype(), float32);
  EXPECT_EQ((x * asarray(2.0)).dtype(), float64);
  EXPECT_EQ((x * asarray(Array(2.0))).dtype(), float64);
  EXPECT_EQ((x * Array(2.0).astype(float64)).dtype(), float64);
}

TEST(Promotion, ArithmeticOnTracedNumbersStaysWeak) {
  const auto scale = function([](const Array &x, const Array &rate) { return x * (1 - rate); });
  EXPECT_THAT(scale(ones(3, float32), 0.25), Is(full(3, 0.75, float32)));
}

TEST(Promotion, AScalarRoundsToTheArraysDTypeFirst) {
  EXPECT_THAT(asarray(0.1F) == 0.1, Is(asarray(true)));
  EXPECT_THAT(asarray(0.1F) == asarray(0.1), Is(asarray(false)));
}

TEST(Promotion, WherePromotesItsBranchesOnly) {
  const Array condition = asarray({0.0, 2.0});
  EXPECT_THAT(where(condition, ones(2, float32), 5), Is(asarray({5.0F, 1.0F})));
  EXPECT_THAT(where(condition, ones(2, uint8), zeros(2, int32)), Is(asarray({0, 1}, int32)));
}

TEST(Promotion, AScalarMustFitAnIntegerArray) {
  const Array bytes = asarray({1}, uint8);
  EXPECT_THAT(bytes + 255, Is(asarray({0}, uint8)));
  EXPECT_THROW(bytes + 256, ValueError);
  EXPECT_THROW(bytes * -1, ValueError);
  EXPECT_THROW(ones(1, int32) + (1L << 31), ValueError);
  EXPECT_THROW(ones(1, int64) + std::numeric_limits<std::uint64_t>::max(), ValueError);
}

TEST(Promotion, ComparisonsAndDivisionTakeAnyScalar) {
  const auto outOfRange = [](const Array &bytes) {
    return Checks{
        {"less", bytes < 256, asarray({true, true})},
        {"equal", bytes == -1, asarray({false, false})},
        {"divide", bytes / 510, asarray({0.0, 0.5})},
    };
  };
  expectBothWays(outOfRange, asarray({0, 255}, uint8));
}

} // namespace
} // namespace tnp::test
