// float64 arithmetic for functions that must round less than their plain formulas would.
#pragma once

#include "Codegen/Math/Reals.h"

namespace tnp::codegen {

template <core::Opcode Function, class... Operands> Expr real(Operands... operands) {
  return computeReals(Function, float64, {operands...});
}
inline Expr abs(Expr a) { return real<core::Opcode::Abs>(a); }
inline Expr withSign(Expr size, Expr sign) { return real<core::Opcode::Copysign>(size, sign); }
inline Expr operator+(Expr a, double b) { return a + a.real(b); }
inline Expr operator*(Expr a, double b) { return a * a.real(b); }

/// A number to twice the precision: `high`, and what rounding it has lost.
struct Wide {
  Expr high, low;
};

Wide exactSum(Expr a, Expr b);
Wide exactProduct(Expr a, Expr b);
Expr logarithm(Wide x);

/// atan2(y, x) plus `correction`, which is tiny, for a `y` that is not negative. It is NaN where
/// both are zero, or either is infinite.
Expr angleOf(Expr x, Expr y, Expr correction);

/// Within 1 ULP, where libdevice's are within 2.
Expr emitAsin(Expr x);
Expr emitAsinh(Expr x);
Expr emitAcosh(Expr x);
Expr emitAtanh(Expr x);

} // namespace tnp::codegen
