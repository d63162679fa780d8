// Linear algebra on the last two axes, for each matrix of a batch. Integers count as float64, and
// 16-bit floats are refused. A matrix of the wrong shape, or one that has no such result, is a
// LinAlgError.
#pragma once

#include "tnp/error.h"
#include "tnp/manipulation.h"
#include "tnp/products.h"
#include "tnp/reductions.h"

#include <tuple>
#include <variant>

namespace tnp::linalg {

using tnp::LinAlgError, tnp::matmul, tnp::matrix_transpose, tnp::tensordot, tnp::vecdot;

/// The `x` for which `a @ x` is `b`. `b` is a vector only if it has one axis.
TNP_API Array solve(const Array &a, const Array &b);

/// The keywords of `solve_triangular`.
struct TriangularOptions {
  /// "T" solves with the transpose of the matrix, and "C" with its conjugate transpose.
  std::string trans = "N";
  bool lower = false;
  /// Takes the diagonal for ones.
  bool unit_diagonal = false;
};

/// `solve`, which reads only the upper triangle of `a`, or the lower one.
TNP_API Array solve_triangular(const Array &a, const Array &b,
                               const TriangularOptions &options = {});
/// The inverse.
TNP_API Array inv(const Array &a);
/// The determinant.
TNP_API Array det(const Array &a);

/// What `slogdet` gives.
struct SlogdetResult {
  Array sign, logabsdet;
  auto leaves() { return std::tie(sign, logabsdet); }
};

/// The determinant's sign and the logarithm of its magnitude, without overflow.
TNP_API SlogdetResult slogdet(const Array &a);
/// The `x` for which `tensordot(a, x, x.ndim)` is `b`, once `axes` of `a` have moved to its end.
TNP_API Array tensorsolve(const Array &a, const Array &b, const Axes &axes = std::nullopt);
/// The inverse for `tensordot` over `ind` axes.
TNP_API Array tensorinv(const Array &a, std::int64_t ind = 2);

/// The keywords of `cholesky`.
struct CholeskyOptions {
  /// Reads the upper triangle, and gives the conjugate transpose.
  bool upper = false;
};

/// The lower triangle whose product with its conjugate transpose is the positive definite `a`. It
/// reads only the lower triangle of `a`.
TNP_API Array cholesky(const Array &a, CholeskyOptions options = {});

/// What `qr` gives.
struct QRResult {
  Array Q, R;
  auto leaves() { return std::tie(Q, R); }
};

/// Orthonormal columns and an upper triangle whose product is `a`. With the `mode` "complete" the
/// first is square, and "r" leaves it empty.
TNP_API QRResult qr(const Array &a, std::string_view mode = "reduced");

/// What `eig` and `eigh` give. Each column of the second belongs to an element of the first.
struct EigResult {
  Array eigenvalues, eigenvectors;
  auto leaves() { return std::tie(eigenvalues, eigenvectors); }
};

/// The eigenvalues, in no order, and eigenvectors of length 1. Both are always complex.
TNP_API EigResult eig(const Array &a);
/// The eigenvalues of `eig`.
TNP_API Array eigvals(const Array &a);
/// The ascending eigenvalues and the eigenvectors of a Hermitian matrix, of which it reads the
/// lower triangle, or for "U" the upper one.
TNP_API EigResult eigh(const Array &a, std::string_view UPLO = "L");
/// The eigenvalues of `eigh`.
TNP_API Array eigvalsh(const Array &a, std::string_view UPLO = "L");

/// What `svd` gives.
struct SVDResult {
  Array U, S, Vh;
  auto leaves() { return std::tie(U, S, Vh); }
};

/// Orthonormal columns, the descending singular values, and orthonormal rows, whose product is `a`.
/// With `full_matrices` the first and the last are square.
TNP_API SVDResult svd(const Array &a, bool full_matrices = true);
/// The singular values, in descending order.
TNP_API Array svdvals(const Array &x);

/// The keywords of `matrix_rank`. A singular value that is no more than either tolerance
/// counts as zero.
struct RankOptions {
  std::optional<Array> tol = std::nullopt;
  /// Relative to the largest. If neither is given, it is the dtype's `eps` times the longer side.
  std::optional<Array> rtol = std::nullopt;
};

/// The keywords of `pinv`.
struct PinvOptions {
  /// As for `matrix_rank`, if it is nothing.
  std::optional<Array> rtol = 1e-15;
};

/// The pseudoinverse.
TNP_API Array pinv(const Array &a, const PinvOptions &options = {});
/// How many singular values are not zero.
TNP_API Array matrix_rank(const Array &a, const RankOptions &options = {});

/// What `lstsq` gives.
struct LstsqResult {
  Array solution;
  /// The squared distance for each column. It is empty unless there are more equations than
  /// unknowns, or if the rank is less. A traced rank that is less makes it NaN.
  Array residuals;
  Array rank, singular_values;
  auto leaves() { return std::tie(solution, residuals, rank, singular_values); }
};

/// The shortest `x` that brings `a @ x` closest to `b`, with the residuals, the rank and the
/// singular values. Those under `rcond` times the largest count as zero.
TNP_API LstsqResult lstsq(const Array &a, const Array &b, std::optional<double> rcond = {});

/// Which norm: a number, `inf`, or for matrices "fro" or "nuc".
using NormOrder = std::variant<std::int64_t, double, std::string>;

/// The keywords of `vector_norm`.
struct VectorNormOptions {
  Axes axis = std::nullopt;
  bool keepdims = false;
  double ord = 2;
};

/// The keywords of `matrix_norm`.
struct MatrixNormOptions {
  bool keepdims = false;
  NormOrder ord = "fro";
};

/// The norm of the elements along some axes; along all, by default. Its gradient at 0 is 0.
TNP_API Array vector_norm(const Array &x, const VectorNormOptions &options = {});
/// The norm of each matrix.
TNP_API Array matrix_norm(const Array &x, const MatrixNormOptions &options = {});
/// `vector_norm` along one axis, or `matrix_norm` along two. With neither `ord` nor `axis`, the
/// length of all elements.
TNP_API Array norm(const Array &x, const std::optional<NormOrder> &ord = {},
                   const Axes &axis = std::nullopt, ReduceOptions options = {});
/// The norm of `x` times that of its inverse, which is infinite if it is singular.
TNP_API Array cond(const Array &x, const NormOrder &p = 2.0);

/// The product of `n` copies of `a`, or for a negative `n` of its inverse.
TNP_API Array matrix_power(const Array &a, std::int64_t n);
/// The matrix exponential.
TNP_API Array expm(const Array &a);
/// The product of a chain of matrices, in the cheapest order. The ends may be vectors.
TNP_API Array multi_dot(const std::vector<Array> &arrays);

/// The cross product of the vectors of three elements along `axis`.
TNP_API Array cross(const Array &x1, const Array &x2, std::int64_t axis = -1);
/// The product of each element of one vector with each of another.
TNP_API Array outer(const Array &x1, const Array &x2);
/// Diagonal `offset` of each matrix.
TNP_API Array diagonal(const Array &x, std::int64_t offset = 0);
/// The sum along diagonal `offset` of each matrix.
TNP_API Array trace(const Array &x, std::int64_t offset = 0, std::optional<DType> dtype = {});

} // namespace tnp::linalg
