// Tests the elementary functions against long double, over their whole domains.
#include "TestUtil.h"

#include <bit>

namespace tnp::test {
namespace {

struct MathFunction {
  const char *name;
  Array (*f)(const Array &);
  long double (*exact)(long double);
  double maxUlps;
};

constexpr MathFunction kFunctions[] = {
    {"exp", exp, expl, 1},           {"log", log, logl, 1},
    {"tanh", tanh, tanhl, 2},        {"sqrt", sqrt, sqrtl, 0.5},
    {"exp2", exp2, exp2l, 1},        {"expm1", expm1, expm1l, 1},
    {"log2", log2, log2l, 1},        {"log10", log10, log10l, 1},
    {"log1p", log1p, log1pl, 2},     {"cbrt", cbrt, cbrtl, 1},
    {"sin", sin, sinl, 1},           {"cos", cos, cosl, 1},
    {"tan", tan, tanl, 1},           {"arcsin", arcsin, asinl, 1},
    {"arccos", arccos, acosl, 1},    {"arctan", arctan, atanl, 1},
    {"sinh", sinh, sinhl, 2},        {"cosh", cosh, coshl, 2},
    {"arcsinh", arcsinh, asinhl, 2}, {"arccosh", arccosh, acoshl, 1},
    {"arctanh", arctanh, atanhl, 2}, {"floor", floor, floorl, 0},
    {"ceil", ceil, ceill, 0},        {"trunc", trunc, truncl, 0},
    {"rint", rint, rintl, 0},
};

template <class T> class MathAccuracy : public testing::Test {
protected:
  using Limits = std::numeric_limits<T>;

  /// Random bits reach every exponent. The ranges add weight where the functions do their work.
  static std::vector<T> samples() {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T underflow = std::log(Limits::denorm_min());
    const T overflow = std::log(Limits::max());
    const std::pair<T, T> ranges[] = {
        {-1, 1},
        {-20, 20},
        {0.5, 2},
        {0.999, 1.001},
        {0, Limits::min()},
        {underflow, overflow},
        {underflow - 2, std::log(Limits::min()) + 1},
        {overflow - 1, overflow + 1},
    };
    std::mt19937_64 engine(0);
    std::vector<T> values = specialValues();
    for (int i = 0; i < 20'000; ++i) {
      values.push_back(std::bit_cast<T>(static_cast<Bits>(engine())));
      for (const auto &[low, high] : ranges)
        values.push_back(std::uniform_real_distribution<T>(low, high)(engine));
    }
    return values;
  }

  static std::vector<T> specialValues() {
    std::vector<T> values{Limits::quiet_NaN()};
    for (T magnitude :
         {T(0), T(1), Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()})
      values.insert(values.end(), {magnitude, -magnitude});
    return values;
  }

  /// The error in units of the spacing of `T` at the exact result.
  static double ulps(T actual, long double exact) {
    const auto rounded = static_cast<T>(exact);
    if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0)
      return identical(actual, rounded) ? 0 : kInf;
    const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
    return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - exponent));
  }
};
using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(MathAccuracy, FloatTypes);

// The bounds in the table are those of the CPU's math library. Every device keeps the promised one.
TYPED_TEST(MathAccuracy, StaysWithinItsBound) {
  constexpr double kPromisedUlps = 4;
  const std::vector<TypeParam> inputs = this->samples();
  const bool isOnGpu = asarray(inputs).device().is_gpu();
  for (const auto &[what, f, exact, maxUlps] : kFunctions) {
    const std::vector<TypeParam> outputs = f(asarray(inputs)).template to_vector<TypeParam>();
    std::vector<double> errors;
    errors.reserve(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      errors.push_back(this->ulps(outputs[i], exact(inputs[i])));
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(errors[worst], isOnGpu && maxUlps >= 1 ? kPromisedUlps : maxUlps)
        << what << '(' << asarray(inputs[worst]) << ") gave " << asarray(outputs[worst]);
  }
}

TYPED_TEST(MathAccuracy, FunctionsOfTwoStayWithinTwoUlps) {
  struct Binary {
    const char *name;
    Array (*f)(const Array &, const Array &);
    long double (*exact)(long double, long double);
  };
  std::vector<TypeParam> a = this->samples(), b = a;
  std::ranges::shuffle(b, std::mt19937(0));
  for (const TypeParam first : this->specialValues())
    for (const TypeParam second : this->specialValues()) {
      a.push_back(first);
      b.push_back(second);
    }
  for (const auto &[what, f, exact] :
       {Binary{"hypot", hypot, hypotl}, {"arctan2", arctan2, atan2l}, {"power", power, powl}}) {
    const std::vector<TypeParam> outputs =
        f(asarray(a), asarray(b)).template to_vector<TypeParam>();
    for (std::size_t i = 0; i < a.size(); ++i)
      ASSERT_LE(this->ulps(outputs[i], exact(a[i], b[i])), 2)
          << what << '(' << a[i] << ", " << b[i] << ") gave " << outputs[i];
  }
}

TYPED_TEST(MathAccuracy, HasC99sSpecialValues) {
  const auto of = [](std::initializer_list<double> values) {
    return asarray(values, dtype_of<TypeParam>);
  };
  const Array x = of({0.0, -0.0, kInf, -kInf, kNaN});
  EXPECT_THAT(exp(x), Is(of({1.0, 1.0, kInf, 0.0, kNaN})));
  EXPECT_THAT(log(x), Is(of({-kInf, -kInf, kInf, kNaN, kNaN})));
  EXPECT_THAT(tanh(x), Is(of({0.0, -0.0, 1.0, -1.0, kNaN})));
  EXPECT_THAT(sqrt(x), Is(of({0.0, -0.0, kInf, kNaN, kNaN})));
  EXPECT_THAT(log(of({1.0, -1.0})), Is(of({0.0, kNaN})));
}

TYPED_TEST(MathAccuracy, CompilingKeepsTheBits) {
  const Array inputs = asarray(this->samples());
  const auto everyFunction = [](const Array &x) {
    std::vector<Array> results;
    for (const MathFunction &entry : kFunctions)
      results.push_back(entry.f(x));
    return results;
  };
  const std::vector<Array> compiled = function(everyFunction)(inputs);
  for (std::size_t i = 0; i < compiled.size(); ++i)
    EXPECT_THAT(compiled[i], Is(kFunctions[i].f(inputs))) << kFunctions[i].name;
}

TYPED_TEST(MathAccuracy, AResultDoesNotDependOnItsPosition) {
  const Array x = asarray(this->samples())(slice(203));
  for (const MathFunction &entry : kFunctions) {
    const Array together = entry.f(x);
    EXPECT_THAT(entry.f(x(kReversed)), Is(together(kReversed))) << entry.name;
    for (std::int64_t i = 0; i < x.size(); ++i)
      EXPECT_THAT(entry.f(x(i)), Is(together(i))) << entry.name << " at " << i;
  }
}

} // namespace
} // namespace tnp::test
