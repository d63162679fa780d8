// Powers, exponentials and chains of matrices, and the standard's forms of other products.
#include "NumPy/Linalg/Elimination.h"

namespace tnp::linalg {

Array matrix_power(const Array &a, std::int64_t n) {
  const OperationScope scope(a);
  requireSquares("matrix_power", a);
  std::optional<Array> product;
  for (Array square = n < 0 ? inv(a) : a; n != 0;
       square = (n /= 2) == 0 ? square : matmul(square, square))
    if (n % 2 != 0)
      product = product ? matmul(*product, square) : square;
  return product ? asarray(*product) : across(batchOf(a), identityLike(a));
}

// Padé's approximant of degree 13, scaled and squared as by Al-Mohy and Higham (2009): the norms of
// the powers decide, which for a matrix that is far from normal saves squarings and their errors.
Array expm(const Array &a) {
  constexpr double kLargestNorm = 4.25;
  // The sixth power of 2 to this one fits a float32.
  constexpr int kMostSaved = 16;
  const Formula formula(a);
  const Array given = squaresOf("expm", a), one = identityLike(given);
  const auto halvings = [](const Array &power, int degree) {
    const Array size = stop_gradient(matrix_norm(power, {.keepdims = true, .ord = 1.0}));
    return ceil(log2(size) / degree - std::log2(kLargestNorm));
  };
  const Array enough = nan_to_num(maximum(halvings(given, 1), 0), {.posinf = 0});
  Array x = given * exp2(-enough), x2 = matmul(x, x), x4 = matmul(x2, x2), x6 = matmul(x2, x4);
  const Array saved =
      fmin(fmax(-maximum(halvings(x4, 4), halvings(x6, 6)), 0), minimum(enough, kMostSaved));
  for (const auto &[power, degree] : {std::pair(&x, 1), {&x2, 2}, {&x4, 4}, {&x6, 6}})
    *power *= exp2(saved * degree);

  std::array<double, 14> c{1};
  for (int k = 1; k < std::ssize(c); ++k)
    c[k] = c[k - 1] * (14 - k) / (k * (27 - k));
  const auto everyOther = [&](int k) {
    return matmul(x6, c[k + 12] * x6 + c[k + 10] * x4 + c[k + 8] * x2) + c[k + 6] * x6 +
           c[k + 4] * x4 + c[k + 2] * x2 + c[k] * one;
  };
  const Array even = everyOther(0), odd = matmul(x, everyOther(1)),
              squarings = astype(enough - saved, int64);
  Array result = one + 2 * eliminate(even - odd)->solve(odd);

  const auto squareOnce = [&](const Array &done, const Array &sofar) {
    const Array factor = where(done < squarings, sofar, one);
    return matmul(sofar, factor);
  };
  const Array most = max(squarings, std::nullopt, {.initial = 0});
  if (!tracing::knownValueOf(most))
    return fori_loop(0, most, squareOnce, result);
  for (std::int64_t done = 0; done < most.item<std::int64_t>(); ++done)
    result = squareOnce(done, result);
  return result;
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
    extents.push_back(i == 0 && arrays[i].ndim() == 1 ? 1
                                                      : static_cast<double>(arrays[i].shape()[0]));
  }
  extents.push_back(arrays.back().ndim() == 1 ? 1 : static_cast<double>(columnsOf(arrays.back())));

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
  if (size(x1, axis) != 3 || size(x2, axis) != 3)
    fail<ValueError>("cross: needs vectors of 3 elements, got shapes ", x1.shape(), " and ",
                     x2.shape());
  return tnp::cross(x1, x2, axis, axis, axis);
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
