// Tests that the host's floating-point modes change no result, and that tnp leaves them alone.
#include "TestUtil.h"

#include <cfenv>
#include <pmmintrin.h>

namespace tnp::test {
namespace {

/// Enough elements for several threads.
constexpr std::int64_t kMany = 1 << 19;

using Mode = void (*)();

void flushToZero() { _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
void roundUp() { std::fesetround(FE_UPWARD); }
void roundToZero() { std::fesetround(FE_TOWARDZERO); }
void trap() { feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); }

class FloatModes : public testing::TestWithParam<Mode> {
protected:
  void SetUp() override { set_num_threads(4); }
  void TearDown() override {
    std::fesetenv(FE_DFL_ENV);
    set_num_threads(threads);
  }

  static auto inMode(const auto &work) {
    std::feclearexcept(FE_ALL_EXCEPT);
    GetParam()();
    const auto modes = [] {
      return std::tuple(_mm_getcsr() & ~_MM_EXCEPT_MASK, std::fegetround(), fegetexcept());
    };
    const auto before = modes();
    auto result = work();
    const auto after = modes();
    std::fesetenv(FE_DFL_ENV);
    EXPECT_EQ(after, before);
    return result;
  }

  static std::vector<std::int32_t> bitsOf(const Array &x) {
    return x.view(int32).to_vector<std::int32_t>();
  }

private:
  int threads = get_num_threads();
};

/// It has subnormals, constants that round, terms that fold, and an overflow that it does not use.
Array work(const Array &x) {
  const Array folded = full({}, 1.0, float32) / 3 * 1e-39;
  return where(x > 2, exp(x * 100), exp(x) * 0.7 * 1e-39 + folded);
}

TEST_P(FloatModes, ChangeNoResultNowOrLater) {
  const Array x = linspace(-1, 1, kMany).astype(float32);
  const auto compiled = function(work);
  const Array eagerInMode = inMode([&] { return work(x); });
  const Array compiledInMode = inMode([&] { return compiled(x); });
  const std::vector<std::int32_t> expected = bitsOf(work(x));
  EXPECT_GT(*std::ranges::min_element(expected), 0);
  for (const Array &result : {eagerInMode, compiledInMode, compiled(x), function(work)(x)})
    EXPECT_TRUE(bitsOf(result) == expected);
}

TEST_P(FloatModes, ChangeNothingInAControlLoop) {
  const Compiled compiled = inMode([] { return function(work).compile(Spec{{}, float32}); });
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  const float x = 0.3F;
  float y = 0;
  EXPECT_TRUE(inMode([&] { return compiled.run({&x}, {&y}, scratch.data()).ok(); }));
  EXPECT_EQ(y, work(asarray(x, float32)).item<float>());
}

TEST_P(FloatModes, ChangeNothingInLapackOrInText) {
  const Array a = reals({40, 40}), tiny = asarray({1e-40, 0.3}, float32);
  EXPECT_EQ(inMode([&] { return linalg::inv(a); }).to_vector<double>(),
            linalg::inv(a).to_vector<double>());
  EXPECT_EQ(inMode([&] { return array_repr(tiny); }), array_repr(tiny));
}

INSTANTIATE_TEST_SUITE_P(, FloatModes, testing::Values(flushToZero, roundUp, roundToZero, trap));

TEST(FloatFlags, AreTheHostsAlone) {
  const Array x = zeros(3);
  const auto compiled = function([](const Array &a) { return log(a) + a / a; });
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(FE_DIVBYZERO);
  const std::array results{x / x, compiled(x)};
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO), FE_DIVBYZERO);
}

} // namespace
} // namespace tnp::test
