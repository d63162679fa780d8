// The decimal digits of finite floats.
#pragma once

#include "tnp/dtype.h"

#include <charconv>
#include <string>

namespace tnp::numpy {

/// A number, cut where columns align: -1.25e+03 is "-1", "25" and "+03".
struct Digits {
  std::string whole, fraction, exponent;
};

/// `value`, rounded to `count` digits after the point.
Digits roundedDigits(double value, std::chars_format notation, std::size_t count);
/// The fewest digits that tell `value` from every other number of `dtype`.
Digits shortestDigits(double value, std::chars_format notation, DType dtype);
/// The same, extended to `count` digits after the point with true digits, which need not be zeros.
Digits extendedDigits(double value, std::chars_format notation, DType dtype, std::size_t count);

} // namespace tnp::numpy
