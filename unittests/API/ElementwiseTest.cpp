// Tests each elementwise function against plain loops, on every pair of edge values.
#include "ScalarReference.h"
#include "TestUtil.h"

namespace tnp::test {
namespace {

template <class T> class Elementwise : public testing::Test {
protected:
  /// Floats keep their type in a division, and bools count in bytes.
  using Quotient = std::conditional_t<std::floating_point<T>, T, double>;
  using Count = std::conditional_t<std::same_as<T, bool>, std::int8_t, T>;

  /// `f` of each pair of edge values, in the dtype of its result.
  static Array loop(const auto &f) {
    const std::vector<T> values = reference::edgeValues<T>();
    std::vector<decltype(f(T{}, T{}))> results;
    for (T a : values)
      for (T b : values)
        results.push_back(f(a, b));
    return asarray(results);
  }

  static Array loopWrapping(const auto &op) {
    return loop([&](T a, T b) { return reference::wrapping(op, a, b); });
  }

  static Checks arithmetic(const Array &x, const Array &y) {
    using reference::divmod;
    Checks checks{
        {"add", x + y, loopWrapping(std::plus())},
        {"multiply", x * y, loopWrapping(std::multiplies())},
        {"divide", x / y, loop([](Quotient a, Quotient b) { return a / b; })},
        {"floor_divide", floor_divide(x, y),
         loop([](Count a, Count b) { return divmod(a, b).first; })},
        {"remainder", x % y, loop([](Count a, Count b) { return divmod(a, b).second; })},
        {"abs", abs(x), loop([](T a, T) { return reference::abs(a); })},
        {"square", square(x),
         loop([](Count a, Count) { return reference::wrapping(std::multiplies(), a, a); })},
    };
    if constexpr (!std::same_as<T, bool>) {
      checks.push_back({"subtract", x - y, loopWrapping(std::minus())});
      checks.push_back({"negative", -x, loop([](T a, T) { return reference::negative(a); })});
    }
    return checks;
  }

  static Checks logic(const Array &x, const Array &y) {
    return {
        {"equal", x == y, loop(std::equal_to())},
        {"not_equal", x != y, loop(std::not_equal_to())},
        {"less", x < y, loop(std::less())},
        {"less_equal", x <= y, loop(std::less_equal())},
        {"greater", x > y, loop(std::greater())},
        {"greater_equal", x >= y, loop(std::greater_equal())},
        {"logical_and", logical_and(x, y), loop(std::logical_and())},
        {"logical_or", logical_or(x, y), loop(std::logical_or())},
        {"logical_not", logical_not(x), loop([](T a, T) { return a == 0; })},
        {"where", where(x, y, x), loop([](T a, T b) { return a != 0 ? b : a; })},
    };
  }

  static Checks casts(const Array &x) {
    Checks checks;
    for (DType dtype : kDTypes) {
      const Array expected = withType(
          dtype, []<class To>(To) { return loop([](T a, T) { return reference::cast<To>(a); }); });
      checks.push_back({std::string(name(dtype)), x.astype(dtype), expected});
    }
    return checks;
  }

  const Array left = loop([](T a, T) { return a; });
  const Array right = loop([](T, T b) { return b; });
};
TYPED_TEST_SUITE(Elementwise, ElementTypes);

TYPED_TEST(Elementwise, Arithmetic) {
  expectBothWays(&TestFixture::arithmetic, this->left, this->right);
}

TYPED_TEST(Elementwise, Logic) { expectBothWays(&TestFixture::logic, this->left, this->right); }

TYPED_TEST(Elementwise, Casts) { expectBothWays(&TestFixture::casts, this->left); }

TYPED_TEST(Elementwise, Extrema) {
  const auto extrema = [](const Array &x, const Array &y) {
    return std::pair(maximum(x, y), minimum(x, y));
  };
  const auto [larger, smaller] = extrema(this->left, this->right);
  // NumPy leaves open which of 0 and -0 is the larger, but compiling may not change it.
  EXPECT_THAT(larger, IsNear(this->loop(reference::maximum<TypeParam>), 0.0));
  EXPECT_THAT(smaller, IsNear(this->loop(reference::minimum<TypeParam>), 0.0));
  EXPECT_THAT(function(extrema)(this->left, this->right), testing::Pair(Is(larger), Is(smaller)));
}

TYPED_TEST(Elementwise, MathFunctionsComputeInAFloatType) {
  const auto math = [](const Array &x) {
    const Array real = x.astype(itemsize(x.dtype()) == 1 ? float16
                                : x.dtype() == float32   ? float32
                                                         : float64);
    return Checks{{"exp", exp(x), exp(real)},
                  {"log", log(x), log(real)},
                  {"tanh", tanh(x), tanh(real)},
                  {"sqrt", sqrt(x), sqrt(real)}};
  };
  expectBothWays(math, this->left);
}

TYPED_TEST(Elementwise, CompilingKeepsTheBitsOfWhatInvitesARewrite) {
  const auto temptations = [](const Array &x, const Array &y) {
    std::vector<Array> results{x + 0,       x * 0,      x * 1,       x / 1,     x / 3,
                               0 / x,       x / x,      x == x,      x <= x,    (x * y) + x,
                               (x + 1) + 2, x % 1,      (x * y) / y, x + 1 > x, logical_not(x < y),
                               log(exp(x)), sqrt(x * x)};
    if (x.dtype() != bool_)
      results.insert(results.end(), {x - x, 0 - x, (x + y) - y, -(x - y), -(-x)});
    return results;
  };
  const std::vector<Array> eager = temptations(this->left, this->right);
  const std::vector<Array> compiled = function(temptations)(this->left, this->right);
  for (std::size_t i = 0; i < eager.size(); ++i)
    EXPECT_THAT(compiled[i], Is(eager[i])) << "result " << i;
}

} // namespace
} // namespace tnp::test
