// What the functions of linear algebra are written with.
#pragma once

#include "NumPy/Library.h"
#include "Runtime/Lapack/Factorization.h"

namespace tnp::linalg {

using namespace numpy;
using lapack::Factorization;

inline std::int64_t rowsOf(const Array &a) { return a.shape()[a.ndim() - 2]; }
inline std::int64_t columnsOf(const Array &a) { return a.shape().back(); }
inline Shape batchOf(const Array &a) { return {a.shape().begin(), a.shape().end() - 2}; }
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
void requireSquares(std::string_view function, const Array &a);

/// Raises a LinAlgError where `failed` holds, when that is computed.
void raiseIf(const Array &failed, std::string_view function, std::string_view problem);

/// The factors of each matrix, and last whether that has failed. Nothing has a derivative.
Arrays factor(Factorization kind, const Array &a);

} // namespace tnp::linalg
