// Tests of single elements, and of whole arrays.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

/// Whether each element is NaN.
TNP_API Array isnan(const Array &x);
/// Whether each element is infinite.
TNP_API Array isinf(const Array &x);
/// Whether each element is neither infinite nor NaN.
TNP_API Array isfinite(const Array &x);
/// `asarray`, but a NaN or an infinity is a ValueError.
TNP_API Array asarray_chkfinite(const Array &a, std::optional<DType> dtype = {});
/// Whether each element is positive infinity.
TNP_API Array isposinf(const Array &x);
/// Whether each element is negative infinity.
TNP_API Array isneginf(const Array &x);
/// The keywords of `isclose` and `allclose`.
struct CloseOptions {
  /// The tolerance relative to the second operand, and the absolute one.
  Array rtol = 1e-5, atol = 1e-8;
  /// Whether NaN is close to NaN.
  bool equal_nan = false;
};

/// Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close to itself alone.
TNP_API Array isclose(const Array &a, const Array &b, const CloseOptions &options = {});
/// Whether all of `isclose` holds.
TNP_API Array allclose(const Array &a, const Array &b, const CloseOptions &options = {});
/// Whether the shapes and all elements are equal.
TNP_API Array array_equal(const Array &a1, const Array &a2, bool equal_nan = false);
/// Whether the shapes broadcast, and all elements are then equal.
TNP_API Array array_equiv(const Array &a1, const Array &a2);

} // namespace tnp
