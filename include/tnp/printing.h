// Arrays as text, in NumPy's layout.
#pragma once

#include "tnp/array.h"

#include <iosfwd>
#include <string>

namespace tnp {

/// The text of Python's `str(a)`. A traced array without a known value gives its shape and dtype.
TNP_API std::string array_str(const Array &a);
/// The text of Python's `repr(a)`: `array([1., 2.], dtype=float32)`.
TNP_API std::string array_repr(const Array &a);
/// Writes `array_str(a)`.
TNP_API std::ostream &operator<<(std::ostream &out, const Array &a);

} // namespace tnp
