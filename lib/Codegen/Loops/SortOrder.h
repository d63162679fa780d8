// Maps each dtype to unsigned keys of the same order, in generated code.
#pragma once

#include "Codegen/Loops/Expr.h"
#include "Core/DTypes.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Between the bits of a dtype and its keys, in the order of the runtime's sort: NaNs come last.
struct SortOrder {
  Expr sign(Expr x) const { return x.integer(1) << (8 * static_cast<int>(itemsize(dtype)) - 1); }
  Expr magnitudes(Expr x) const { return sign(x) - x.integer(1); }

  /// It is its own inverse, but for the sign, so `isNegative` says what to undo.
  Expr flip(Expr x, Expr isNegative) const {
    if (core::isFloat(dtype))
      x = select(isNegative, x ^ magnitudes(x), x);
    return core::kindOf(dtype) >= core::Kind::Signed ? x ^ sign(x) : x;
  }

  /// With `ties`, both zeros have one key, and so have all NaNs.
  Expr keyOf(Expr x, bool ties) const {
    if (core::isFloat(dtype)) {
      int64_t infinity = 0;
      core::storeScalar(&infinity, dtype, core::highest(dtype));
      const Expr size = x & magnitudes(x), isNan = size > x.integer(infinity);
      x = ties ? select(isNan, magnitudes(x), select(size == x.zero(), size, x))
               : select(isNan, size, x);
    }
    return flip(x, x < x.zero());
  }

  Expr bitsOf(Expr key) const { return flip(key, key >= key.zero()); }

  DType dtype;
};

} // namespace tnp::codegen
