// NumPy's and the array API standard's other names for the same functions.
#pragma once

#include "tnp/arithmetic.h"
#include "tnp/bitwise.h"
#include "tnp/complex.h"
#include "tnp/creation.h"
#include "tnp/elementary.h"
#include "tnp/elementwise.h"
#include "tnp/joining.h"
#include "tnp/manipulation.h"
#include "tnp/reductions.h"

namespace tnp {

/// Each is the function that it calls.
/// @{
inline Array absolute(const Array &x) { return abs(x); }
inline Array acos(const Array &x) { return arccos(x); }
inline Array acosh(const Array &x) { return arccosh(x); }
inline Array asin(const Array &x) { return arcsin(x); }
inline Array asinh(const Array &x) { return arcsinh(x); }
inline Array atan(const Array &x) { return arctan(x); }
inline Array atanh(const Array &x) { return arctanh(x); }
inline Array atan2(const Array &a, const Array &b) { return arctan2(a, b); }
inline Array bitwise_invert(const Array &x) { return invert(x); }
inline Array bitwise_not(const Array &x) { return invert(x); }
inline Array bitwise_left_shift(const Array &a, const Array &b) { return left_shift(a, b); }
inline Array bitwise_right_shift(const Array &a, const Array &b) { return right_shift(a, b); }
/// The complex conjugate.
inline Array conj(const Array &x) { return conjugate(x); }
inline Array fix(const Array &x) { return trunc(x); }
inline Array mod(const Array &a, const Array &b) { return remainder(a, b); }
inline Array pow(const Array &a, const Array &b) { return power(a, b); }
inline Array true_divide(const Array &a, const Array &b) { return divide(a, b); }

inline Array around(const Array &a, std::int64_t decimals = 0) { return round(a, decimals); }
inline Array amax(const Array &a, const Axes &axis = std::nullopt,
                  const ExtremeOptions &options = {}) {
  return max(a, axis, options);
}
inline Array amin(const Array &a, const Axes &axis = std::nullopt,
                  const ExtremeOptions &options = {}) {
  return min(a, axis, options);
}
inline Array asanyarray(const Array &a, std::optional<DType> dtype = {}) {
  return asarray(a, dtype);
}
inline Array concat(const std::vector<Array> &arrays, std::optional<std::int64_t> axis = 0) {
  return concatenate(arrays, axis);
}
/// Zeros, since nothing could fill it in later.
inline Array empty(const Shape &shape, std::optional<DType> dtype = {}) {
  return zeros(shape, dtype);
}
/// `zeros_like`, for the same reason.
inline Array empty_like(const Array &a, std::optional<DType> dtype = {}) {
  return zeros_like(a, dtype);
}
/// The elements as one axis.
inline Array flatten(const Array &a, std::string_view order = "C") { return ravel(a, order); }
inline Array permute_dims(const Array &a, const Axes &axes = std::nullopt) {
  return transpose(a, axes);
}
inline Array degrees(const Array &x) { return rad2deg(x); }
inline Array radians(const Array &x) { return deg2rad(x); }
/// @}

} // namespace tnp
