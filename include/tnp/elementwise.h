// Functions of one element at a time. Operands promote and broadcast as in NumPy 2.
#pragma once

#include "tnp/detail/operators.h"

namespace tnp {

/// `a + b`. Integers wrap.
TNP_API Array add(const Array &a, const Array &b);
/// `a - b`
TNP_API Array subtract(const Array &a, const Array &b);
/// `a * b`
TNP_API Array multiply(const Array &a, const Array &b);
/// `a / b`, in float64 for integers.
TNP_API Array divide(const Array &a, const Array &b);
/// `a / b` rounded down. An integer divided by zero is 0.
TNP_API Array floor_divide(const Array &a, const Array &b);
/// `a % b`, with the sign of `b`.
TNP_API Array remainder(const Array &a, const Array &b);
/// `-x`
TNP_API Array negative(const Array &x);
/// The magnitude of `x`. Its gradient at 0 is 0.
TNP_API Array abs(const Array &x);
/// `x * x`
TNP_API Array square(const Array &x);
/// The larger operand, or NaN if either is. A tie shares the gradient evenly.
TNP_API Array maximum(const Array &a, const Array &b);
/// The smaller operand, or NaN if either is. A tie shares the gradient evenly.
TNP_API Array minimum(const Array &a, const Array &b);

/// `a == b`
TNP_API Array equal(const Array &a, const Array &b);
/// `a != b`
TNP_API Array not_equal(const Array &a, const Array &b);
/// `a < b`
TNP_API Array less(const Array &a, const Array &b);
/// `a <= b`
TNP_API Array less_equal(const Array &a, const Array &b);
/// `a > b`
TNP_API Array greater(const Array &a, const Array &b);
/// `a >= b`
TNP_API Array greater_equal(const Array &a, const Array &b);
/// Whether neither operand is zero.
TNP_API Array logical_and(const Array &a, const Array &b);
/// Whether either operand is not zero.
TNP_API Array logical_or(const Array &a, const Array &b);
/// Whether exactly one operand is zero.
TNP_API Array logical_xor(const Array &a, const Array &b);
/// Whether `x` is zero.
TNP_API Array logical_not(const Array &x);
/// `x` where `condition` holds, and `y` elsewhere.
TNP_API Array where(const Array &condition, const Array &x, const Array &y);

/// The operators are the functions above, but weak operands give a weak result. `a += b` rebinds
/// `a`.
/// @{
inline Array operator-(const Array &x) { return detail::as_operator<negative>(x); }
inline Array operator+(const Array &a, const Array &b) {
  return detail::as_additive_operator<add>(a, b);
}
inline Array operator-(const Array &a, const Array &b) {
  return detail::as_additive_operator<subtract>(a, b);
}
inline Array operator*(const Array &a, const Array &b) {
  return detail::as_operator<multiply>(a, b);
}
inline Array operator/(const Array &a, const Array &b) { return detail::as_operator<divide>(a, b); }
inline Array operator%(const Array &a, const Array &b) {
  return detail::as_operator<remainder>(a, b);
}
inline Array operator==(const Array &a, const Array &b) { return detail::as_operator<equal>(a, b); }
inline Array operator!=(const Array &a, const Array &b) {
  return detail::as_operator<not_equal>(a, b);
}
inline Array operator<(const Array &a, const Array &b) { return detail::as_operator<less>(a, b); }
inline Array operator<=(const Array &a, const Array &b) {
  return detail::as_operator<less_equal>(a, b);
}
inline Array operator>(const Array &a, const Array &b) {
  return detail::as_operator<greater>(a, b);
}
inline Array operator>=(const Array &a, const Array &b) {
  return detail::as_operator<greater_equal>(a, b);
}
inline Array &operator+=(Array &a, const Array &b) { return a = a + b; }
inline Array &operator-=(Array &a, const Array &b) { return a = a - b; }
inline Array &operator*=(Array &a, const Array &b) { return a = a * b; }
inline Array &operator/=(Array &a, const Array &b) { return a = a / b; }
inline Array &operator%=(Array &a, const Array &b) { return a = a % b; }
/// @}

} // namespace tnp
