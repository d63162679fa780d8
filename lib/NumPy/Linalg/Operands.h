// What the functions of linear algebra are written with.
#pragma once

#include "NumPy/Library.h"
#include "Runtime/Lapack/Factorization.h"

namespace tnp::linalg {

using namespace numpy;
using lapack::Factorization;

inline Extent rowsOf(const Array &a) { return a.shape().extent(a.ndim() - 2); }
inline Extent columnsOf(const Array &a) { return a.shape().extent(a.ndim() - 1); }
inline Shape batchOf(const Array &a) { return core::dropBack(a.shape(), 2); }
/// The first `count` along `axis`, of which there are at least so many; and the others.
inline Array headOf(const Array &a, Extent count, std::int64_t axis = -1) {
  return partAlong(a, axis, 0, count);
}
inline Array tailOf(const Array &a, Extent count, std::int64_t axis = -1) {
  return partAlong(a, axis, count, a.extent(axis) - count);
}
/// Whether `a < b`, as an array. It needs no answer now.
inline Array isLess(Extent a, Extent b) { return Array(a) < Array(b); }
/// `a`, broadcast to `batch`.
inline Array across(const Shape &batch, const Array &a) {
  return broadcast_to(a, core::concat(batch, rowsOf(a), columnsOf(a)));
}

/// The conjugate transpose.
inline Array adjoint(const Array &a) { return conjugated(a.mT()); }
inline Array identityLike(const Array &a) { return eye(columnsOf(a), {}, 0, a.dtype()); }
/// Vectors as matrices of one row, or of one column.
inline Array asRow(const Array &v) { return expand_dims(v, -2); }
inline Array asColumn(const Array &v) { return expand_dims(v, -1); }
inline Array diagonalMask(const Array &a) { return eye(rowsOf(a), columnsOf(a), 0, bool_); }
/// The lower triangle, with half of the diagonal.
inline Array halfLower(const Array &a) { return where(diagonalMask(a), a / 2, tril(a)); }
/// The Hermitian matrix that has the lower triangle of `a`.
inline Array mirrored(const Array &a) {
  const Array lower = halfLower(a);
  return lower + adjoint(lower);
}

/// The dtype that LAPACK would compute in.
DType commonType(std::string_view function, const Array &a, const Array &b);
/// `a` in that dtype, if it has at least two axes.
Array matricesOf(std::string_view function, const Array &a);
Array squaresOf(std::string_view function, const Array &a);
/// `a` in its own dtype, if it has square matrices.
Array requireSquares(std::string_view function, const Array &a);

/// `require`, for a LinAlgError.
template <class... Parts>
void requireOfMatrices(const core::Condition &condition, const Parts &...parts) {
  if (!surely(condition) &&
      (condition.extent.is_static() ||
       !core::requireLater(condition, abi::ErrorKind::LinAlg, core::Message::of(parts...))))
    fail<LinAlgError>(parts...);
}

/// Refuses at once a matrix that is known to be too large for LAPACK. The call itself refuses any
/// other.
void requireCountable(std::string_view function, Factorization kind, const Array &a);

/// Raises a LinAlgError where `failed` holds, when that is computed.
void raiseIf(const Array &failed, std::string_view function, std::string_view problem);

/// The factors of each matrix, and last whether that has failed. Nothing has a derivative.
Arrays factor(Factorization kind, const Array &a);

/// `x`, with the identity added if `a` has no elements, for which LAPACK leaves it zero.
Array withIdentityIfEmpty(const Array &x, const Array &a);

/// `lstsq`, whose `rcond` may be traced.
LstsqResult leastSquares(const Array &a, const Array &b, const std::optional<Array> &rcond);

} // namespace tnp::linalg
