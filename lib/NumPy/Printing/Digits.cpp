// The decimal digits of finite floats.
#include "NumPy/Printing/Digits.h"

#include "Core/DTypes.h"
#include "tnp/type_info.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace tnp::numpy {

/// The smallest float64 takes 327 characters in positional notation, and the largest fewer.
constexpr std::size_t kMaxNumberLength = 330;

template <class... Count>
static std::string toChars(auto value, std::chars_format notation, Count... count) {
  std::string text((kMaxNumberLength + ... + count), '\0');
  const char *end = std::to_chars(text.data(), text.data() + text.size(), value, notation,
                                  static_cast<int>(count)...)
                        .ptr;
  text.resize(end - text.data());
  return text;
}

static double fromChars(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

static Digits split(std::string_view number) {
  const auto cutAfter = [&](char mark) {
    const std::size_t position = number.find(mark);
    if (position == std::string_view::npos)
      return std::string();
    std::string tail(number.substr(position + 1));
    number = number.substr(0, position);
    return tail;
  };
  Digits digits;
  digits.exponent = cutAfter('e');
  digits.fraction = cutAfter('.');
  digits.whole = number;
  return digits;
}

/// The shortest decimal that rounds to a 16-bit float, which `to_chars` does not know.
static double shortestDecimal(double magnitude, const FloatInfo &type) {
  const auto spacingAt = [&](double x) {
    return std::ldexp(type.eps, std::ilogb(std::max(x, type.smallest_normal)));
  };
  for (std::size_t count = 0;; ++count) {
    // What rounds to a power of two reaches twice as far up as down, so its middle is tried too.
    for (double aim : {magnitude, magnitude + (spacingAt(magnitude) / 8)}) {
      const double decimal = fromChars(toChars(aim, std::chars_format::scientific, count));
      if (decimal - std::remainder(decimal, spacingAt(decimal)) == magnitude)
        return decimal;
    }
  }
}

Digits roundedDigits(double value, std::chars_format notation, std::size_t count) {
  return split(toChars(value, notation, count));
}

Digits shortestDigits(double value, std::chars_format notation, DType dtype) {
  if (core::isHalf(dtype))
    value = std::copysign(shortestDecimal(std::abs(value), finfo(dtype)), value);
  return split(dtype == float32 ? toChars(static_cast<float>(value), notation)
                                : toChars(value, notation));
}

Digits extendedDigits(double value, std::chars_format notation, DType dtype, std::size_t count) {
  const std::string nearest = toChars(value, notation, count);
  if (core::convertScalar(fromChars(nearest), dtype).as<double>() == value)
    return split(nearest);
  // Just below a power of two, the nearest decimal may belong to the next float.
  Digits digits = shortestDigits(value, notation, dtype);
  digits.fraction.resize(count, '0');
  return digits;
}

} // namespace tnp::numpy
