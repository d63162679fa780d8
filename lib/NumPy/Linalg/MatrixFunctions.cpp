// Powers, exponentials and chains of matrices, and the standard's forms of other products.
#include "NumPy/Linalg/Elimination.h"

namespace tnp::linalg {

Array matrix_power(const Array &a, std::int64_t n) {
  const OperationScope scope(a);
  const Array x = requireSquares("matrix_power", a);
  std::optional<Array> product;
  for (Array square = n < 0 ? inv(x) : x; n != 0;
       square = (n /= 2) == 0 ? square : matmul(square, square))
    if (n % 2 != 0)
      product = product ? matmul(*product, square) : square;
  return product ? asarray(*product) : across(batchOf(x), identityLike(x));
}

/// `exp(x) - 1` by Taylor's series, from the powers of `x` up to the fifth. Paterson and
/// Stockmeyer's scheme reaches degree 20 in three more products.
static Array seriesLessOne(const std::array<Array, 5> &powers) {
  constexpr int kDegree = 20, kStride = 5;
  std::array<double, kDegree + 1> c{1};
  for (int k = 1; k <= kDegree; ++k)
    c[k] = c[k - 1] / k;
  const auto termsAfter = [&](int degree) {
    Array terms = c[degree + kStride] * powers.back();
    for (int k = kStride - 1; k > 0; --k)
      terms += c[degree + k] * powers[k - 1];
    return terms;
  };
  Array sum = termsAfter(kDegree - kStride);
  for (int degree = kDegree - (2 * kStride); degree >= 0; degree -= kStride)
    sum = termsAfter(degree) + matmul(powers.back(), sum);
  return sum;
}

namespace {

/// The matrices `diag(ones) + rest`. Scaled for its fastest rate, a stiff matrix has slow ones that
/// would vanish beside a 1. So each 1 of the diagonal stays apart until its entry has decayed.
struct NearIdentity {
  /// Ones and zeros.
  Array ones, rest;
  auto leaves() { return std::tie(ones, rest); }

  Array plusDiagonal(const Array &diagonal) const {
    return rest + identityLike(rest) * asRow(diagonal);
  }

  /// `isActive` has two axes of extent 1 after those of the batch.
  NearIdentity squaredWhere(const Array &isActive) const {
    const Array kept = where(abs(1 + linalg::diagonal(rest)) < 0.5, 0, ones),
                x = plusDiagonal(ones - kept), factor = where(isActive, x, 0);
    return {kept, matmul(factor, factor) + where(isActive, asRow(kept) + asColumn(kept), 1) * x};
  }
};

} // namespace

// Scaled and squared as by Al-Mohy and Higham (2009): the norms of the powers decide, which for a
// matrix that is far from normal saves squarings and their errors. Unlike Padé's approximant, a
// series needs no solve, whose pivoting would mix large rows into small ones.
Array expm(const Array &a) {
  // Up to here, the series leaves out less than the rounding of a float64.
  constexpr double kMaxNorm = 1.4;
  // The fifth power of 2 to this one fits a float32.
  constexpr int kMaxSaved = 20;
  const Formula formula(a);
  return asOneOperation("expm", [&] {
    const Array given = squaresOf("expm", a);
    const auto halvings = [](const Array &power, int degree) {
      const Array size = stop_gradient(matrix_norm(power, {.keepdims = true, .ord = 1.0}));
      return ceil(log2(size) / degree - std::log2(kMaxNorm));
    };
    const Array enough = nan_to_num(maximum(halvings(given, 1), 0), {.posinf = 0});
    std::array<Array, 5> powers{given * exp2(-enough)};
    for (std::size_t k = 1; k < powers.size(); ++k)
      powers[k] = matmul(powers[k - 1], powers[0]);
    const Array saved = fmin(fmax(-maximum(halvings(powers[3], 4), halvings(powers[4], 5)), 0),
                             minimum(enough, kMaxSaved));
    for (int degree = 1; Array &power : powers)
      power *= exp2(saved * degree++);

    NearIdentity result{ones(core::concat(batchOf(given), rowsOf(given)), enough.dtype()),
                        seriesLessOne(powers)};
    const Array squarings = astype(enough - saved, int64),
                most = max(squarings, std::nullopt, {.initial = 0});
    const auto squareOnce = [&](const Array &done, const NearIdentity &sofar) {
      return sofar.squaredWhere(done < squarings);
    };
    if (tracing::knownValueOf(most))
      for (std::int64_t done = 0; done < most.item<std::int64_t>(); ++done)
        result = squareOnce(done, result);
    else
      result = fori_loop(0, most, squareOnce, result);
    return result.plusDiagonal(result.ones);
  });
}

Array multi_dot(const std::vector<Array> &arrays) {
  const std::size_t n = arrays.size();
  if (n < 2)
    fail<ValueError>("multi_dot: needs at least two arrays, got ", n);
  if (n == 2)
    return dot(arrays[0], arrays[1]);
  // Matrix i has extents[i] rows, and extents[i + 1] columns.
  std::vector<double> extents;
  for (std::size_t i = 0; i < n; ++i) {
    if (arrays[i].ndim() != 2 && (arrays[i].ndim() != 1 || (i > 0 && i + 1 < n)))
      fail<LinAlgError>("multi_dot: needs matrices, or vectors at the ends; got shape ",
                        arrays[i].shape());
    extents.push_back(i == 0 && arrays[i].ndim() == 1 ? 1 : estimatedCount(arrays[i].extent(0)));
  }
  extents.push_back(arrays.back().ndim() == 1 ? 1 : estimatedCount(columnsOf(arrays.back())));

  // For the matrices from i to j: the least cost, and the last one on the left of the last product.
  std::vector best(n, std::vector<std::pair<double, std::size_t>>(n));
  for (std::size_t i = n; i-- > 0;)
    for (std::size_t j = i + 1; j < n; ++j) {
      best[i][j] = {inf, i};
      for (std::size_t k = i; k < j; ++k)
        best[i][j] = std::min(best[i][j], {best[i][k].first + best[k + 1][j].first +
                                               (extents[i] * extents[k + 1] * extents[j + 1]),
                                           k});
    }
  const auto product = [&](const auto &self, std::size_t i, std::size_t j) -> Array {
    return i == j ? arrays[i]
                  : dot(self(self, i, best[i][j].second), self(self, best[i][j].second + 1, j));
  };
  return product(product, 0, n - 1);
}

Array cross(const Array &x1, const Array &x2, std::int64_t axis) {
  const auto vectorsOf = [&](const Array &x) {
    const std::int64_t own = normalizeAxis("cross", axis, x.ndim());
    return fitted(x, own,
                  agreed(3, x.extent(own), "cross: needs vectors of 3 elements, got shapes ",
                         x1.shape(), " and ", x2.shape()));
  };
  return tnp::cross(vectorsOf(x1), vectorsOf(x2), axis, axis, axis);
}

Array outer(const Array &x1, const Array &x2) {
  requireRank("outer", x1, 1, 1);
  requireRank("outer", x2, 1, 1);
  return tnp::outer(x1, x2);
}

Array diagonal(const Array &x, std::int64_t offset) { return tnp::diagonal(x, offset, -2, -1); }

Array trace(const Array &x, std::int64_t offset, std::optional<DType> dtype) {
  return tnp::trace(x, offset, -2, -1, dtype);
}

} // namespace tnp::linalg
