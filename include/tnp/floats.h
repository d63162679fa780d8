// The parts of floats, and their special values.
#pragma once

#include "tnp/array.h"

#include <optional>
#include <utility>

namespace tnp {

/// `maximum`, which gives NaN only if both operands are.
TNP_API Array fmax(const Array &a, const Array &b);
/// `minimum`, which gives NaN only if both operands are.
TNP_API Array fmin(const Array &a, const Array &b);
/// The remainder with the sign of `a`, as in C.
TNP_API Array fmod(const Array &a, const Array &b);
/// The fractional part and the whole part, each with the sign of `x`.
TNP_API std::pair<Array, Array> modf(const Array &x);
/// A mantissa from 0.5 up to 1 in magnitude, and the int32 power of two that makes it `x`.
TNP_API std::pair<Array, Array> frexp(const Array &x);
/// `x` times 2 to the integer power `n`, rounded once.
TNP_API Array ldexp(const Array &x, const Array &n);
/// The step from `x` to the next float.
TNP_API Array spacing(const Array &x);

/// The keywords of `nan_to_num`.
struct NanToNumOptions {
  Array nan = 0.0;
  /// By default, the ends of the finite range.
  std::optional<Array> posinf = std::nullopt, neginf = std::nullopt;
};

/// `x`, with numbers in the place of NaN and the infinities.
TNP_API Array nan_to_num(const Array &x, const NanToNumOptions &options = {});

} // namespace tnp
