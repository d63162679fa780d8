// The elementary functions, and rounding. Bools and integers give floats, unless it says otherwise.
#pragma once

#include "tnp/array.h"

namespace tnp {

/// e to the power `x`.
TNP_API Array exp(const Array &x);
/// 2 to the power `x`.
TNP_API Array exp2(const Array &x);
/// `exp(x) - 1`, accurate near 0.
TNP_API Array expm1(const Array &x);
/// The natural logarithm.
TNP_API Array log(const Array &x);
/// The logarithm to base 2.
TNP_API Array log2(const Array &x);
/// The logarithm to base 10.
TNP_API Array log10(const Array &x);
/// `log(1 + x)`, accurate near 0.
TNP_API Array log1p(const Array &x);
/// The square root.
TNP_API Array sqrt(const Array &x);
/// The cube root.
TNP_API Array cbrt(const Array &x);
/// The sine.
TNP_API Array sin(const Array &x);
/// The cosine.
TNP_API Array cos(const Array &x);
/// The tangent.
TNP_API Array tan(const Array &x);
/// The inverse sine.
TNP_API Array arcsin(const Array &x);
/// The inverse cosine.
TNP_API Array arccos(const Array &x);
/// The inverse tangent.
TNP_API Array arctan(const Array &x);
/// The hyperbolic sine.
TNP_API Array sinh(const Array &x);
/// The hyperbolic cosine.
TNP_API Array cosh(const Array &x);
/// The hyperbolic tangent.
TNP_API Array tanh(const Array &x);
/// The inverse hyperbolic sine.
TNP_API Array arcsinh(const Array &x);
/// The inverse hyperbolic cosine.
TNP_API Array arccosh(const Array &x);
/// The inverse hyperbolic tangent.
TNP_API Array arctanh(const Array &x);
/// The nearest whole float, or the even one of two.
TNP_API Array rint(const Array &x);
/// The angle of the point `(b, a)`.
TNP_API Array arctan2(const Array &a, const Array &b);
/// `sqrt(a * a + b * b)`, without overflow.
TNP_API Array hypot(const Array &a, const Array &b);
/// `a` with the sign of `b`.
TNP_API Array copysign(const Array &a, const Array &b);

/// `a` to the power `b`. Integers give integers, and their exponent cannot be negative.
TNP_API Array power(const Array &a, const Array &b);

// Integers stay as they are.

/// `x` rounded down.
TNP_API Array floor(const Array &x);
/// `x` rounded up.
TNP_API Array ceil(const Array &x);
/// `x` rounded towards zero.
TNP_API Array trunc(const Array &x);

} // namespace tnp
