// Elementwise functions that are short formulas. Operands promote and broadcast as in NumPy 2.
#pragma once

#include "tnp/detail/operators.h"

#include <optional>
#include <utility>

namespace tnp {

/// `+x`
TNP_API Array positive(const Array &x);
/// `positive(x)`
inline Array operator+(const Array &x) { return detail::as_operator<positive>(x); }
/// The magnitude of a real `x`, as a float.
TNP_API Array fabs(const Array &x);
/// `1 / x`, in the dtype of `x`. An integer other than 1 and -1 gives 0.
TNP_API Array reciprocal(const Array &x);
/// `floor_divide` and `remainder` together.
TNP_API std::pair<Array, Array> divmod(const Array &a, const Array &b);
/// `power`, in at least float64.
TNP_API Array float_power(const Array &a, const Array &b);
/// -1, 0 or 1; for a complex number, `x / abs(x)`.
TNP_API Array sign(const Array &x);
/// Whether the sign is negative, as it is for -0.0.
TNP_API Array signbit(const Array &x);
/// 0 where `a` is negative, 1 where it is positive, and `b` where it is zero.
TNP_API Array heaviside(const Array &a, const Array &b);
/// The float next to `a`, in the direction of `b`.
TNP_API Array nextafter(const Array &a, const Array &b);
/// The greatest common divisor.
TNP_API Array gcd(const Array &a, const Array &b);
/// The least common multiple.
TNP_API Array lcm(const Array &a, const Array &b);
/// `a`, raised to `min` and then lowered to `max`. Its gradient at a bound is 1.
TNP_API Array clip(const Array &a, std::optional<Array> min = {}, std::optional<Array> max = {});
/// `a` to `decimals` places, with halves going to the even neighbour.
TNP_API Array round(const Array &a, std::int64_t decimals = 0);
/// Degrees as radians.
TNP_API Array deg2rad(const Array &x);
/// Radians as degrees.
TNP_API Array rad2deg(const Array &x);
/// `sin(pi * x) / (pi * x)`, and 1 at 0.
TNP_API Array sinc(const Array &x);
/// `log(exp(a) + exp(b))`, without overflow.
TNP_API Array logaddexp(const Array &a, const Array &b);
/// `log2(exp2(a) + exp2(b))`, without overflow.
TNP_API Array logaddexp2(const Array &a, const Array &b);

} // namespace tnp
