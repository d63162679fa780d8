// Checks matrices, and has LAPACK factor them.
#include "NumPy/Linalg/Operands.h"

#include "Runtime/Lapack/Routines.h"

namespace tnp::linalg {

DType commonType(std::string_view function, const Array &a, const Array &b) {
  for (const DType dtype : {a.dtype(), b.dtype()})
    if (core::isHalf(dtype))
      fail<TypeError>(function, ": needs floats of at least 32 bits, got ", dtype, "; use astype");
  return promote_types(orFloat64(a.dtype()), orFloat64(b.dtype()));
}

static void requireMatrices(std::string_view function, const Array &a) {
  if (a.ndim() < 2)
    fail<LinAlgError>(function, ": needs at least 2 axes, got shape ", a.shape());
}

Array requireSquares(std::string_view function, const Array &a) {
  requireMatrices(function, a);
  if (core::areIdentical(rowsOf(a), columnsOf(a)))
    return a;
  requireOfMatrices(isEqual(rowsOf(a), columnsOf(a)), function,
                    ": needs square matrices, got shape ", a.shape());
  const Extent order = simplerOf(rowsOf(a), columnsOf(a));
  return fitted(a, core::concat(batchOf(a), order, order));
}

void requireCountable(std::string_view function, Factorization kind, const Array &a) {
  if (rowsOf(a).is_static() && columnsOf(a).is_static())
    lapack::requireCountable(function, kind, a.dtype(), rowsOf(a).value(), columnsOf(a).value());
}

Array matricesOf(std::string_view function, const Array &a) {
  requireMatrices(function, a);
  return asarray(a, commonType(function, a, a));
}

Array squaresOf(std::string_view function, const Array &a) {
  return matricesOf(function, requireSquares(function, a));
}

void raiseIf(const Array &failed, std::string_view function, std::string_view problem) {
  requireRange(astype(failed, int64), 0, 0, abi::ErrorKind::LinAlg,
               core::text(function, ": ", problem));
}

Arrays factor(Factorization kind, const Array &a) {
  Arrays factors = tracing::bindCall(core::Call(lapack::targetOf(kind)), std::array{&a});
  // LAPACK is column-major, and leaves all matrices transposed but Cholesky's factor.
  for (Array &x : factors)
    if (x.ndim() == a.ndim() && kind != Factorization::Cholesky)
      x = x.mT();
  return factors;
}

Array withIdentityIfEmpty(const Array &x, const Array &a) {
  const Extent shorter = min(rowsOf(a), columnsOf(a));
  // A factor that has the shorter side is empty then too.
  if (surely(isBelow(0, shorter)) || surelyEqual(min(rowsOf(x), columnsOf(x)), shorter))
    return x;
  return where(isLess(0, shorter), x, astype(diagonalMask(x), x.dtype()));
}

} // namespace tnp::linalg
