// Constants, and questions about dtypes and arrays.
#pragma once

#include "tnp/array.h"

#include <limits>
#include <numbers>
#include <optional>

namespace tnp {

/// NumPy's constants.
inline constexpr double e = std::numbers::e, pi = std::numbers::pi,
                        euler_gamma = std::numbers::egamma,
                        inf = std::numeric_limits<double>::infinity(),
                        nan = std::numeric_limits<double>::quiet_NaN();

/// The dtype of the sum of the arrays.
TNP_API DType result_type(const std::vector<Array> &arrays);
/// Whether NumPy's rule `casting` allows the cast: "no", "equiv", "safe", "same_kind" or "unsafe".
TNP_API bool can_cast(DType from, DType to, std::string_view casting = "safe");
/// The smallest dtype of its kind whose range has the number `a`; for an array with axes, its
/// dtype.
TNP_API DType min_scalar_type(const Array &a);
/// NumPy's families of dtypes.
enum class Family : std::uint8_t {
  number,
  integer,
  signedinteger,
  unsignedinteger,
  inexact,
  floating,
  complexfloating
};
using enum Family;

/// Whether `dtype` belongs to `family`.
TNP_API bool issubdtype(DType dtype, Family family);
/// Whether `dtype` is of `kind`: "bool", "signed integer", "unsigned integer", "integral",
/// "real floating", "complex floating" or "numeric".
TNP_API bool isdtype(DType dtype, std::string_view kind);
/// What `finfo` gives.
struct FloatInfo {
  DType dtype;
  /// All bits, those of the fraction, and those of the exponent.
  int bits, nmant, nexp;
  /// The decimal digits that it holds.
  int precision;
  double eps, max, min, smallest_normal, smallest_subnormal, resolution;
};

/// The limits of a float dtype, or of the parts of a complex one.
TNP_API FloatInfo finfo(DType dtype);
/// What `iinfo` gives.
struct IntegerInfo {
  DType dtype;
  int bits;
  std::int64_t min;
  std::uint64_t max;
};

/// The limits of an integer dtype.
TNP_API IntegerInfo iinfo(DType dtype);
/// Whether it has no axes. Such arrays take the place of NumPy's scalars.
inline bool isscalar(const Array &element) { return element.ndim() == 0; }
/// The number of axes.
inline std::int64_t ndim(const Array &a) { return a.ndim(); }
/// The extent of each axis.
inline Shape shape(const Array &a) { return a.shape(); }

/// The number of elements, or the extent of `axis`.
TNP_API std::int64_t size(const Array &a, std::optional<std::int64_t> axis = {});

} // namespace tnp
