// The matrices that LAPACK takes, and the call that a `solve` becomes.
#include "Core/Lapack.h"

#include "Core/Call.h"
#include "Core/Conditions.h"
#include "Core/Primitives.h"

namespace tnp::core {

void checkMatrices(std::string_view function, const Spec &spec, bool square) {
  if (!isInexact(spec.dtype) || isHalf(spec.dtype))
    fail<TypeError>(function, ": needs floats of at least 32 bits, got ", spec.dtype);
  if (spec.shape.size() < 2)
    fail<ValueError>(function, ": needs matrices, got shape ", spec.shape);
  const Extent rows = spec.shape.extent(spec.shape.size() - 2),
               columns = spec.shape.extent(spec.shape.size() - 1);
  if (square)
    require(isEqual(rows, columns), function, ": needs square matrices, got shape ", spec.shape);
  // LAPACK counts in 32 bits. For run-time extents, the targets see to that when they run.
  if (surely(isBelow(INT32_MAX, rows)) || surely(isBelow(INT32_MAX, columns)))
    fail<ValueError>(function, ": LAPACK takes no matrix as large as ", spec.shape);
}

Call Solve::call() const {
  if (structure == Structure::Factored)
    return Call(kLuSolveTarget, {{"transposed", transposed}});
  return Call(
      kTriangularSolveTarget,
      {{"lower", isLower(structure)}, {"unit", isUnit(structure)}, {"transposed", transposed}});
}

// The matrices beside their factors only carry the derivative, so the call does not read them.
Dims Solve::operandsOfCall() const {
  return structure == Structure::Factored ? Dims{2, 3, 1} : Dims{0, 1};
}

} // namespace tnp::core
