// Maps the elements of a sort to unsigned keys of the same order, in generated code.
#pragma once

#include "Codegen/Loops/Expr.h"
#include "Ordered/Ordered.h"

namespace tnp::codegen {

/// Between the bits of an element and its key, in the order of the runtime's sort: NaNs come last.
class SortOrder {
public:
  explicit SortOrder(ordered::SortOp op)
      : kind(op.getKey()), element(op.getInput().getType().getElementType()) {}

  /// With `ties`, both zeros have one key, and so have all NaNs.
  Expr keyOf(Expr bits, bool ties) const {
    if (auto real = mlir::dyn_cast<mlir::FloatType>(element)) {
      const llvm::APInt infinity = llvm::APFloat::getInf(real.getFloatSemantics()).bitcastToAPInt();
      const Expr size = bits & magnitudeMask(bits),
                 isNan = size > bits.integer(infinity.getSExtValue());
      bits = ties ? select(isNan, magnitudeMask(bits), select(size == bits.zero(), size, bits))
                  : select(isNan, size, bits);
    }
    return flip(bits, bits < bits.zero());
  }

  Expr bitsOf(Expr key) const { return flip(key, key >= key.zero()); }

private:
  Expr signBit(Expr x) const {
    return x.integer(1) << (static_cast<int>(element.getIntOrFloatBitWidth()) - 1);
  }
  Expr magnitudeMask(Expr x) const { return signBit(x) - x.integer(1); }

  /// Inverting the sign bit puts the negative numbers first. Negative floats also need their
  /// magnitudes inverted, since those grow as the numbers fall. Each step is its own inverse.
  Expr flip(Expr x, Expr isNegative) const {
    if (kind == ordered::SortKey::Float)
      x = select(isNegative, x ^ magnitudeMask(x), x);
    return kind == ordered::SortKey::Unsigned ? x : x ^ signBit(x);
  }

  ordered::SortKey kind;
  mlir::Type element;
};

} // namespace tnp::codegen
