// Chooses the notation, digits and padding of printed elements.
#include "NumPy/Printing/ElementFormat.h"

#include "Core/DTypes.h"
#include "NumPy/Printing/Digits.h"
#include "tnp/type_info.h"

#include <algorithm>
#include <cmath>

namespace tnp::numpy {

/// NumPy turns to scientific notation below this magnitude, and for an array whose magnitudes
/// differ by more than this ratio.
constexpr double kSmallestPositional = 1e-4, kWidestPositionalRatio = 1000;
/// It also does where a dtype runs out of digits. For float64 that is here.
constexpr double kArrayPositionalLimit = 1e8, kScalarPositionalLimit = 1e16;

static double positionalLimit(DType dtype, double ofFloat64) {
  return dtype == float64 ? ofFloat64 : std::pow(10.0, finfo(dtype).precision);
}

std::int64_t widthOf(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

static std::string padding(std::string_view text, std::int64_t width, char fill = ' ') {
  return std::string(std::max<std::int64_t>(width - widthOf(text), 0), fill);
}

static std::string withSign(const std::string &number, std::string_view plus) {
  return number.starts_with('-') ? number : std::string(plus) + number;
}

namespace {

/// The notation and the widths that the floats of one array share.
class FloatFormat {
public:
  FloatFormat(const std::vector<double> &values, DType dtype, const PrintOptions &options)
      : dtype(dtype), options(options), plus(options.sign == "+" ? "+" : "") {
    std::vector<double> finite = values;
    std::erase_if(finite, [](double value) { return !std::isfinite(value); });
    scientific = needsScientific(finite);
    for (double value : finite) {
      const Digits digits = digitsOf(value);
      whole = std::max(whole, widthOf(withSign(digits.whole, plus)));
      fraction = std::max(fraction, widthOf(digits.fraction));
      exponent = std::max(exponent, widthOf(digits.exponent));
    }
    if (options.sign == " " &&
        std::ranges::none_of(finite, [](double x) { return std::signbit(x); }))
      ++whole;
    if (finite.size() < values.size()) {
      const bool signedInf = options.sign != "-" || std::ranges::count(values, -inf) > 0;
      whole = std::max({whole, widthOf(options.nanstr.value()) - tail(),
                        widthOf(options.infstr.value()) + signedInf - tail()});
    }
  }

  std::string word(double value) const {
    if (!std::isfinite(value)) {
      const std::string name = std::string(value < 0 ? "-" : plus) +
                               (std::isnan(value) ? options.nanstr : options.infstr).value();
      return padding(name, whole + tail()) + name;
    }
    Digits digits = digitsOf(value);
    if (widthOf(digits.fraction) < fraction && (scientific || options.floatmode == "maxprec_equal"))
      digits = widthOf(shortestDigits(value, notation(), dtype).fraction) < fraction
                   ? extendedDigits(value, notation(), dtype, fraction)
                   : roundedDigits(value, notation(), fraction);
    const std::string start = withSign(digits.whole, plus);
    const std::string number = padding(start, whole) + start + '.' + digits.fraction;
    if (!scientific)
      return number + padding(digits.fraction, fraction);
    return number + 'e' + digits.exponent.insert(1, padding(digits.exponent, exponent, '0'));
  }

private:
  /// NumPy compares in the array's own dtype, which moves the thresholds by a rounding.
  bool needsScientific(const std::vector<double> &finite) const {
    double smallest = inf, largest = 0;
    for (double value : finite) {
      smallest = std::min(smallest, value == 0 ? inf : std::abs(value));
      largest = std::max(largest, std::abs(value));
    }
    const auto rounded = [&](double x) { return core::convertScalar(x, dtype).as<double>(); };
    return largest >= positionalLimit(dtype, kArrayPositionalLimit) ||
           (!options.suppress.value() && (smallest < rounded(kSmallestPositional) ||
                                          rounded(largest / smallest) > kWidestPositionalRatio));
  }

  Digits digitsOf(double value) const {
    const std::int64_t precision = options.precision.value();
    if (options.floatmode == "fixed")
      return roundedDigits(value, notation(), precision);
    Digits digits = shortestDigits(value, notation(), dtype);
    if (options.floatmode != "unique" && widthOf(digits.fraction) > precision) {
      digits = roundedDigits(value, notation(), precision);
      digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
    }
    return digits;
  }

  std::chars_format notation() const {
    return scientific ? std::chars_format::scientific : std::chars_format::fixed;
  }
  /// The width from the point on.
  std::int64_t tail() const { return 1 + fraction + (scientific ? 1 + exponent : 0); }

  DType dtype;
  const PrintOptions &options;
  std::string_view plus;
  bool scientific = false;
  std::int64_t whole = 0, fraction = 0, exponent = 0;
};

} // namespace

/// Formats the real parts of `values`, or the imaginary ones.
static std::vector<std::string> formatFloats(const std::vector<Scalar> &values, bool imaginary,
                                             DType dtype, const PrintOptions &options) {
  std::vector<double> parts(values.size());
  std::ranges::transform(values, parts.begin(), [&](Scalar value) {
    return imaginary ? value.as<std::complex<double>>().imag() : value.as<double>();
  });
  const FloatFormat format(parts, core::realOf(dtype), options);
  std::vector<std::string> words(values.size());
  std::ranges::transform(parts, words.begin(), [&](double part) { return format.word(part); });
  return words;
}

static std::vector<std::string> formatComplex(const std::vector<Scalar> &values, DType dtype,
                                              PrintOptions options) {
  std::vector<std::string> words = formatFloats(values, /*imaginary=*/false, dtype, options);
  options.sign = "+";
  std::vector<std::string> ends = formatFloats(values, /*imaginary=*/true, dtype, options);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] += ends[i].insert(ends[i].find_last_not_of(' ') + 1, "j");
  return words;
}

static std::vector<std::string> formatIntegers(const std::vector<Scalar> &values, DType dtype,
                                               std::string_view sign) {
  const auto isNegative = [](Scalar value) { return value.as<double>() < 0; };
  if (sign == "-" || (sign == " " && std::ranges::any_of(values, isNegative)))
    sign = "";
  std::vector<std::string> words;
  std::int64_t width = 0;
  for (Scalar value : values)
    width =
        std::max(width, widthOf(words.emplace_back(withSign(formatScalar(value, dtype), sign))));
  for (std::string &word : words)
    word.insert(0, padding(word, width));
  return words;
}

std::vector<std::string> formatElements(const std::vector<Scalar> &values, DType dtype,
                                        const PrintOptions &options) {
  if (core::isInteger(dtype))
    return formatIntegers(values, dtype, options.sign.value());
  if (core::isFloat(dtype))
    return formatFloats(values, /*imaginary=*/false, dtype, options);
  if (core::isComplex(dtype))
    return formatComplex(values, dtype, options);
  std::vector<std::string> words(values.size());
  std::ranges::transform(values, words.begin(),
                         [](Scalar value) { return value.as<bool>() ? " True" : "False"; });
  return words;
}

/// A whole number in positional notation ends in `wholeEnding`.
static std::string formatFloat(double value, DType dtype, const char *wholeEnding = "") {
  if (!std::isfinite(value))
    return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
  const bool positional =
      value == 0 || (std::abs(value) >= kSmallestPositional &&
                     std::abs(value) < positionalLimit(dtype, kScalarPositionalLimit));
  const auto [whole, fraction, exponent] = shortestDigits(
      value, positional ? std::chars_format::fixed : std::chars_format::scientific, dtype);
  const std::string number = fraction.empty() ? whole : whole + '.' + fraction;
  return positional ? number + (fraction.empty() ? wholeEnding : "") : number + 'e' + exponent;
}

std::string formatScalar(Scalar value, DType dtype) {
  if (dtype == bool_)
    return value.as<bool>() ? "True" : "False";
  if (core::isInteger(dtype))
    return dtype == uint64 ? std::to_string(value.as<std::uint64_t>())
                           : std::to_string(value.as<std::int64_t>());
  if (core::isFloat(dtype))
    return formatFloat(value.as<double>(), dtype, ".0");
  const auto z = value.as<std::complex<double>>();
  std::string imaginary = formatFloat(z.imag(), core::realOf(dtype)) + 'j';
  if (z.real() == 0 && !std::signbit(z.real()))
    return imaginary;
  return '(' + formatFloat(z.real(), core::realOf(dtype)) + withSign(imaginary, "+") + ')';
}

} // namespace tnp::numpy
