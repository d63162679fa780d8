// Tests derivatives against finite differences, and at the points where those cannot tell.
#include "Catalogue.h"

namespace tnp::test {
namespace {

/// The gradient of the scalar function `f` at `x`, by central differences.
Array finiteDifferences(const std::function<Array(const Array &)> &f, const Array &x) {
  // Balances the rounding error of float64 against the truncation error.
  constexpr double kStep = 1e-6;
  const std::vector<double> values = valuesOf(x);
  const auto shifted = [&](std::size_t position, double step) {
    std::vector<double> moved = values;
    moved[position] += step;
    return f(asarray(moved).reshape(x.shape())).item<double>();
  };
  return tabulate(x.shape(), float64, [&](std::size_t i) {
    return (shifted(i, kStep) - shifted(i, -kStep)) / (2 * kStep);
  });
}

auto IsSlopeOf(const std::function<Array(const Array &)> &f, const Array &x) {
  return IsNear(finiteDifferences(f, x), 1e-6);
}

class EachGradient : public testing::TestWithParam<Use> {};
INSTANTIATE_TEST_SUITE_P(, EachGradient, testing::ValuesIn(floatUses()),
                         testing::PrintToStringParamName());

TEST_P(EachGradient, MatchesFiniteDifferences) {
  // Unequal weights expose a gradient that lands on the wrong element.
  const auto loss = [f = GetParam().f](const Array &a, const Array &b) {
    const Array result = f(a, b);
    return sum(result * reals(result.shape(), 3));
  };
  const Array x = reals({3, 4}, 1);
  const Array y = reals({3, 4}, 2);
  const auto matches = testing::FieldsAre(IsSlopeOf([&](const Array &a) { return loss(a, y); }, x),
                                          IsSlopeOf([&](const Array &b) { return loss(x, b); }, y));
  const auto gradients = grad<0, 1>(loss);
  EXPECT_THAT(gradients(x, y), matches);
  EXPECT_THAT(function(gradients)(x, y), matches);
}

Array gradientOfSum(const std::function<Array(const Array &)> &f, const Array &x) {
  return grad([&](const Array &a) { return sum(f(a)); })(x);
}

TEST(Gradients, KinksAndTiesShareEvenly) {
  const auto gradients = [](const Array &x) {
    const auto of = [&](const auto &f) { return gradientOfSum(f, x); };
    return Checks{
        {"abs", of([](const Array &a) { return abs(a - 1); }), asarray({-1.0, 0.0, 1.0, 1.0})},
        {"maximum", of([](const Array &a) { return maximum(a, 1); }),
         asarray({0.0, 0.5, 1.0, 1.0})},
        {"minimum", of([](const Array &a) { return minimum(1, a); }),
         asarray({1.0, 0.5, 0.0, 0.0})},
        {"with itself", of([](const Array &a) { return maximum(a, a); }), ones(4)},
        {"max", of([](const Array &a) { return max(a); }), asarray({0.0, 0.0, 0.5, 0.5})},
        {"min", of([](const Array &a) { return min(a(slice(2, 4))); }),
         asarray({0.0, 0.0, 0.5, 0.5})},
    };
  };
  expectBothWays(gradients, asarray({0.0, 1.0, 2.0, 2.0}));
}

TEST(Gradients, ProdAtZeros) {
  const auto gradient = grad([](const Array &a) { return sum(prod(a, 1)); });
  const Array x = asarray({{2.0, 3.0, 4.0}, {2.0, 0.0, 4.0}, {0.0, 3.0, 0.0}});
  const Array expected = asarray({{12.0, 8.0, 6.0}, {0.0, 8.0, 0.0}, {0.0, 0.0, 0.0}});
  EXPECT_THAT(gradient(x), IsClose(expected));
  EXPECT_THAT(function(gradient)(x), IsClose(expected));
}

TEST(Gradients, ZeroTimesInfinityIsNaNAlsoThroughWhere) {
  const auto gradient = grad([](const Array &a) { return sum(where(a > 0, sqrt(a), 0)); });
  EXPECT_THAT(gradient(asarray({0.0, 4.0})), Is(asarray({kNaN, 0.25})));
  EXPECT_THAT(function(gradient)(asarray({0.0, 4.0})), Is(asarray({kNaN, 0.25})));
}

TEST(Gradients, HaveTheirSourcesSpec) {
  const auto gradients = [](const Array &x) {
    const auto of = [&](const auto &f) { return gradientOfSum(f, x); };
    return Checks{
        {"promoted", of([](const Array &a) { return a * asarray(3.0); }), full(2, 3, float32)},
        {"through an integer", of([](const Array &a) { return a.astype(int32) * a; }),
         asarray({1.0F, 2.0F})},
        {"unconnected", of([](const Array &) { return ones(3); }), zeros(2, float32)},
        {"empty", gradientOfSum(exp, x(slice(0))), zeros(0, float32)},
    };
  };
  expectBothWays(gradients, asarray({1.5F, 2.5F}));
}

TEST(Gradients, PickArgumentsAndReturnTheValue) {
  const auto f = [](const Array &a, int scale, const Array &b) { return a * b * scale; };
  const Array two = asarray(2.0);
  const Array five = asarray(5.0);
  EXPECT_THAT(grad<2>(f)(two, 3, five), Is(asarray(6.0)));
  const auto [value, both] = value_and_grad<2, 0>(f)(two, 3, five);
  EXPECT_THAT(value, Is(asarray(30.0)));
  EXPECT_THAT(both, testing::FieldsAre(Is(asarray(6.0)), Is(asarray(15.0))));
  EXPECT_THAT(grad(f)(two, 3, two), Is(asarray(6.0))) << "one array in two places";
}

TEST(Gradients, EagerCodeMayBranchOnValues) {
  const auto squareUntilLarge = [](Array x) {
    while (x < 10)
      x *= x;
    return x;
  };
  EXPECT_THAT(grad(squareUntilLarge)(asarray(2.0)), Is(asarray(32.0)));
  EXPECT_THAT(grad(squareUntilLarge)(asarray(4.0)), Is(asarray(8.0)));
}

TEST(Gradients, SecondAndThirdOrder) {
  const auto f = [](const Array &x) { return x * exp(2 * x); };
  const Array x = asarray(0.5);
  const double e = std::exp(1.0);
  EXPECT_THAT(grad(grad(f))(x), IsClose(asarray(6 * e)));
  EXPECT_THAT(grad(grad(grad(f)))(x), IsClose(asarray(16 * e)));
  EXPECT_THAT(function(grad(grad(grad(f))))(x), IsClose(asarray(16 * e)));
  EXPECT_THAT(grad(function(grad(function(f))))(x), IsClose(asarray(6 * e)));
}

TEST(Gradients, SecondOrderThroughSlicesReductionsAndProducts) {
  const auto f = [](const Array &a) {
    const Array b = tanh(matmul(a(kReversed, slice(1, {}, 2)).T(), a) / 4);
    return sum(prod(b, 0) * max(a, 0)) + log(mean(sqrt(a)));
  };
  const auto directional = [&](const Array &a) { return sum(grad(f)(a) * reals({3, 4}, 2)); };
  const Array x = reals({3, 4}, 1);
  const auto matches = IsSlopeOf(function(directional), x);
  EXPECT_THAT(grad(directional)(x), matches);
  EXPECT_THAT(function(grad(directional))(x), matches);
}

TEST(Gradients, NestedDerivativesKeepTheirVariablesApart) {
  const auto f = [](const Array &x) { return x * grad([&](const Array &y) { return x + y; })(x); };
  EXPECT_THAT(grad(f)(asarray(3.0)), Is(asarray(1.0)));
  EXPECT_THAT(function(grad(f))(asarray(3.0)), Is(asarray(1.0)));
}

} // namespace
} // namespace tnp::test
