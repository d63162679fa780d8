// Tests, eager and compiled, the cases that other array compilers have got wrong.
#include "TestUtil.h"

namespace tnp::test {
namespace {

TEST(Pitfalls, IntegerDivisionNeverTraps) {
  constexpr std::int64_t kMin = std::numeric_limits<std::int64_t>::min();
  const auto results = [&](const Array &least, const Array &a, const Array &b) {
    return Checks{
        {"least // -1", floor_divide(least, -1), asarray({kMin})},
        {"least % -1", least % -1, asarray({0})},
        {"// 0", floor_divide(a, b), asarray({4, 0, 0}, int32)},
        {"% 0", a % b, asarray({1, 0, 0}, int32)},
        {"// a constant 0", floor_divide(a, 0), zeros(3, int32)},
    };
  };
  expectBothWays(results, asarray({kMin}), asarray({9, -5, 7}, int32), asarray({2, 0, 0}, int32));
}

TEST(Pitfalls, ADefaultArrayIsNoZero) {
  const auto summed = [](const Array &x) {
    Array s{};
    s += x * x;
    return sum(s);
  };
  const auto carried = [](const Array &x) {
    return sum(fori_loop(0, 2, [&](const Array &, const Array &s) { return s + x; }, Array{}));
  };
  EXPECT_THROW(grad(summed)(Array(3.0)), ValueError);
  EXPECT_THROW(function(grad(summed))(Array(3.0)), ValueError);
  EXPECT_THROW(carried(Array(3.0)), ValueError);
  EXPECT_THROW(logaddexp(Array{}, ones(1)), ValueError);
  EXPECT_EQ((zeros(0) + 1).size(), 0);
}

TEST(Pitfalls, OperatorsKeepNumbersWeakAndFunctionsDoNot) {
  const auto results = [](const Array &byte) {
    return Checks{
        {"function", byte * power(2, 4), asarray({3200})},
        {"operator", byte * (Array(2) * 8), asarray({128}, uint8)},
        {"bools", byte * (Array(true) + true), asarray({144}, uint8)},
    };
  };
  expectBothWays(results, asarray({200}, uint8));
}

TEST(Pitfalls, NarrowTypesWrapAndRoundAtEachStep) {
  const auto results = [](const Array &byte, const Array &tenth) {
    return Checks{
        {"uint8", (byte + byte).astype(int32), asarray({144}, int32)},
        {"float32", tenth.astype(float32).astype(float64), asarray(double{0.1F})},
    };
  };
  expectBothWays(results, asarray({200}, uint8), asarray(0.1));
}

TEST(Pitfalls, FloatsAreNotReals) {
  const auto results = [](const Array &negativeZero, const Array &a, const Array &b) {
    return Checks{
        {"adding 0", 1 / (negativeZero + 0.0), asarray({kInf}, float32)},
        {"contraction", (a * a) - (b * b), asarray(0.0F)},
    };
  };
  expectBothWays(results, asarray({-0.0F}), asarray(0.3F), asarray(0.3F));
}

TEST(Pitfalls, ArgmaxFindsANaN) {
  expectBothWays([](const Array &a) { return Checks{{"argmax", argmax(a), asarray(1)}}; },
                 asarray({1.0, kNaN, 9.0}));
}

TEST(Pitfalls, AMeanCountsPastFloat32sIntegers) {
  const auto results = [](const Array &one) {
    const Array tall = broadcast_to(one, {(1 << 24) + (1 << 20), 2});
    return Checks{{"mean", mean(tall, 0), ones(2, float32)}};
  };
  expectBothWays(results, asarray(1.0F));
}

TEST(Pitfalls, ACountPassesInt32) {
  const auto results = [](const Array &yes) {
    return Checks{{"sum", sum(broadcast_to(yes, {2, (1 << 30) + 1})), asarray(2'147'483'650)}};
  };
  expectBothWays(results, asarray(true));
}

TEST(Pitfalls, NothingHasNoMaximum) {
  const auto rowMaxima = [](const Array &a) { return max(a, 1); };
  EXPECT_THROW(rowMaxima(zeros({2, 0})), ValueError);
  EXPECT_THROW(function(rowMaxima)(zeros({2, 0})), ValueError);
}

TEST(Pitfalls, SlicesClamp) {
  const auto results = [](const Array &a) {
    return Checks{{"slice", a(slice(-50, 2), slice({}, {}, -2)), asarray({{2, 0}, {5, 3}})}};
  };
  expectBothWays(results, arange(6).reshape({2, 3}));
}

TEST(Pitfalls, RunningProductsHaveAGradientAtZero) {
  const auto gradient =
      grad([](const Array &x) { return prod(x(slice(1))) + prod(x(slice(2))) + prod(x); });
  const Array x = asarray({3.0, 0.0, 5.0});
  EXPECT_THAT(gradient(x), IsClose(asarray({1.0, 18.0, 0.0})));
  EXPECT_THAT(function(gradient)(x), IsClose(asarray({1.0, 18.0, 0.0})));
}

TEST(Pitfalls, AnEmptyBatchKeepsItsShape) {
  const auto results = [](const Array &batch) {
    const auto project = [](const Array &a) { return matmul(a, ones({3, 2})); };
    return Checks{{"map", vectorized_map(project, batch), zeros({0, 4, 2})}};
  };
  expectBothWays(results, zeros({0, 4, 3}));
}

TEST(Pitfalls, FusionDoesNotDoubleTheWorkAtEachStep) {
  const auto results = [](Array x) {
    // On a ring of four, these two views hold each element's neighbours.
    for (int step = 0; step < 60; ++step)
      x = (x(kReversed) + ravel(x.reshape({2, 2})(slice(), kReversed))) * 0.5;
    return Checks{{"diffusion", x, asarray({2.0, 0.0, 2.0, 0.0})}};
  };
  expectBothWays(results, asarray({4.0, 0.0, 0.0, 0.0}));
}

} // namespace
} // namespace tnp::test
