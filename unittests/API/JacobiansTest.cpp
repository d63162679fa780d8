// Tests the whole tape, the functional forms and custom rules through their C++ signatures.
#include "TestUtil.h"

namespace tnp::test {
namespace {

struct Weights {
  Array w1 = reals({32, 64}, 1) - 1.25, bias = reals(64, 2) - 1.25, w2 = reals({64, 2}, 3);
  auto leaves() { return std::tie(w1, bias, w2); }

  Array hidden(const Array &x) const { return matmul(x, w1) + bias; }
  Array predict(const Array &x) const { return matmul(maximum(hidden(x), 0), w2); }
};

TEST(Jacobians, BatchJacobianEqualsTheDerivationByHand) {
  const Weights w;
  const auto jacobian = [&](const Array &inputs) {
    GradientTape tape;
    tape.watch(inputs);
    return tape.batch_jacobian(w.predict(inputs), inputs);
  };
  const Array x = reals({16, 32});
  const Array byHand = matmul((w.hidden(x) > 0)(slice(), newaxis) * w.w2.T(), w.w1.T());
  EXPECT_EQ(byHand.shape(), (Shape{16, 2, 32}));
  EXPECT_THAT(jacobian(x), IsClose(byHand));
  EXPECT_THAT(function(jacobian)(x), IsClose(byHand));
}

TEST(Jacobians, BothMapsOfATapeAgree) {
  const Weights w;
  const auto gradient = [&](const Array &x) {
    GradientTape tape;
    tape.watch(w);
    return tree::leaves(tape.gradient(square(w.predict(x)), w));
  };
  const Array xs = reals({5, 32});
  const std::vector<Array> together = vectorized_map(gradient, xs), inTurn = map_fn(gradient, xs);
  for (std::size_t leaf = 0; leaf < together.size(); ++leaf) {
    EXPECT_THAT(inTurn[leaf], IsClose(together[leaf]));
    EXPECT_THAT(inTurn[leaf](3), IsClose(gradient(xs(3))[leaf]));
  }
}

Array doubling(const Array &x) {
  static const auto withRule = custom_jvp(square, [](const auto &primals, const auto &tangents) {
    const Array y = doubling(std::get<0>(primals));
    return std::pair(y, 2 * y * std::get<0>(tangents));
  });
  return withRule(x);
}

TEST(Jacobians, FunctionalForms) {
  const auto checks = [](const Array &x) {
    const auto cube = [](const Array &a) { return sum(a * a * a); };
    const auto reversed = custom_vjp(
        square, [](const Array &a) { return std::pair(a * a, a); },
        [](const Array &a, const Array &cotangent) { return std::tuple(-a * cotangent); });
    const auto withAux = [&](const Array &a) { return std::pair(cube(a), -a); };
    GradientTape tape({.persistent = true});
    tape.watch(x);
    const Array y = x * x;
    const Array hidden = [&] {
      const auto pause = tape.stop_recording();
      return x * 2;
    }();
    return Checks{
        {"output_gradients", tape.gradient(y, x, x), 2 * y},
        {"stop_recording", tape.gradient(hidden * x, x), hidden},
        {"jacobian", tape.jacobian(y, x), asarray({{2.0, 0.0}, {0.0, 6.0}})},
        {"jacfwd", jacfwd<1>(multiply)(x(0), x), asarray({{1.0, 0.0}, {0.0, 1.0}})},
        {"hessian", hessian(cube)(x), asarray({{6.0, 0.0}, {0.0, 18.0}})},
        {"has_aux", grad(withAux, has_aux)(x).second, -x},
        {"value and aux", value_and_grad(withAux, has_aux)(x).first.first, cube(x)},
        {"stop_gradient",
         jvp([](const Array &a) { return a * stop_gradient(a); }, std::tuple(x), {x}).second, y},
        {"custom_jvp", grad(grad(doubling))(x(1)), asarray(36.0)},
        {"custom_vjp", std::get<0>(vjp(reversed, x).second(x)), -y},
        {"forward through it", jvp(reversed, std::tuple(x), {x}).second, -y},
        {"checkpoint", grad(checkpoint(cube))(x), 3 * y},
    };
  };
  expectBothWays(checks, asarray({1.0, 3.0}));
}

} // namespace
} // namespace tnp::test
