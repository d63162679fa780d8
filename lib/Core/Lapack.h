// The routines that tnp leaves to LAPACK, and how their results lie in one buffer.
#pragma once

#include "Core/DTypes.h"
#include "Core/Shapes.h"

#include <vector>

namespace tnp::core {

/// What an `extern_call` makes of each matrix.
enum class Factorization : std::uint8_t {
  Cholesky,
  Lu,
  Qr,
  FullQr,
  QrTriangle,
  Eigh,
  Eigvalsh,
  Eig,
  Eigvals,
  Svd,
  FullSvd,
  Svdvals,
};

/// The shapes of the factors of a matrix, in the order in which they lie in the result. One more
/// element follows, which is 0 unless the routine has failed. Each factor but Cholesky's is
/// transposed, as LAPACK leaves it.
std::vector<Shape> factorShapes(Factorization kind, std::int64_t rows, std::int64_t columns);
/// How many elements all that takes.
std::int64_t packedSize(Factorization kind, std::int64_t rows, std::int64_t columns);
DType packedDType(Factorization kind, DType dtype);

/// What a `solve` reads of its matrix: one triangle, with or without the diagonal; or its factors.
enum class Structure : std::uint8_t { Lower, Upper, UnitLower, UnitUpper, Factored };

constexpr bool isLower(Structure s) { return s == Structure::Lower || s == Structure::UnitLower; }
constexpr bool isUnit(Structure s) {
  return s == Structure::UnitLower || s == Structure::UnitUpper;
}

/// One call for `count` matrices, as the words that generated code passes.
struct LapackCall {
  /// A `Factorization`; or if `solves`, a `Structure`.
  std::int64_t kind, solves, transposed;
  /// Of the matrices, or of a solve's right-hand sides.
  std::int64_t dtype, count, rows, columns;

  /// Those of the matrices or their factors, of the right-hand sides, and of the result.
  std::array<std::int64_t, 3> bytes() const;
};

} // namespace tnp::core
