// Tests what only C++ has of the scientific functions: their result types, options and errors.
#include "TestUtil.h"

namespace tnp::test {
namespace {

Array regular(std::int64_t n) { return reals({n, n}) + eye(n) * 9; }

TEST(Scientific, FactorsMultiplyBack) {
  const auto rebuild = [](const Array &a) {
    const auto [q, r] = linalg::qr(a);
    const auto [u, s, vh] = linalg::svd(matmul(q, r));
    return matmul(u * s, vh);
  };
  EXPECT_THAT(rebuild(regular(8)), IsNear(regular(8), 1e-11));
  EXPECT_THAT(function(rebuild)(regular(8)), IsNear(regular(8), 1e-11));
}

TEST(Scientific, LogDeterminantHasTheInverseAsItsSlope) {
  const auto slope = function(grad([](const Array &a) { return linalg::slogdet(a).logabsdet; }));
  for (const std::int64_t n : {3, 8})
    EXPECT_THAT(slope(regular(n)), IsNear(linalg::inv(regular(n)).mT(), 1e-11));
}

TEST(Scientific, SingularMatricesThrow) {
  for (const std::int64_t n : {3, 8})
    EXPECT_THAT([&] { function(linalg::inv)(ones({n, n})); },
                ThrowsWith<linalg::LinAlgError>("inv: the matrix is singular"));
}

TEST(Scientific, TransformOfAPrimeLength) {
  const Array wave = cos(arange(131) * (2 * std::numbers::pi * 5 / 131));
  EXPECT_THAT(abs(fft::rfft(wave)) + 1, IsClose(ones(66).at(5).set(66.5)));
}

TEST(Scientific, Options) {
  const Array x = asarray({4.0, 1.0, 2.0, 8.0});
  EXPECT_THAT(quantile(x, 0.5, 0, {.method = "higher"}), Is(asarray(4.0)));
  EXPECT_THAT(special::logsumexp(log(x), 0, {.b = x}), IsClose(log(asarray(85.0))));
}

TEST(Scientific, VectorizeLoopsOverAFunctionThatReadsValues) {
  const auto larger = vectorize([](const Array &a, const Array &b) { return a > b ? a : b; });
  EXPECT_THAT(larger(arange(4), 2), Is(maximum(arange(4), 2)));
}

} // namespace
} // namespace tnp::test
