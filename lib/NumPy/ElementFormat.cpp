// Chooses the notation, digits and padding of printed elements.
#include "NumPy/ElementFormat.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>
#include <string_view>

namespace tnp::numpy {
namespace {

/// NumPy's `precision` option: the most digits after the point.
constexpr std::size_t kPrecision = 8;

/// NumPy turns to scientific notation outside these magnitudes, and for an array whose
/// magnitudes differ by more than this ratio.
constexpr double kSmallestPositional = 1e-4;
template <class T> constexpr T kArrayPositionalLimit = std::same_as<T, float> ? 1e6 : 1e8;
template <class T> constexpr T kScalarPositionalLimit = std::same_as<T, float> ? 1e6 : 1e16;
constexpr int kWidestPositionalRatio = 1000;

/// Within the limits above, no number needs more characters than this.
constexpr std::size_t kLongestNumber = 32;

/// A finite number, cut where columns align: -1.25e+03 is "-1", "25" and "+03".
struct Digits {
  std::string whole, fraction, exponent;
};

/// The longest fraction and exponent in an array. Padding to them aligns the points.
struct Widths {
  std::size_t fraction = 0, exponent = 0;
};

} // namespace

template <class... Options> static std::string toChars(auto value, Options... options) {
  std::array<char, kLongestNumber> buffer{};
  const auto result =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, options...);
  return {buffer.data(), result.ptr};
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

/// The fewest digits that identify `value`, rounded if they are more than the precision allows.
static Digits shortestDigits(auto value, std::chars_format notation) {
  Digits digits = split(toChars(value, notation));
  if (digits.fraction.size() > kPrecision) {
    digits = split(toChars(value, notation, int{kPrecision}));
    digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  }
  return digits;
}

static std::string nonFiniteWord(double value) {
  if (std::isnan(value))
    return "nan";
  return value < 0 ? "-inf" : "inf";
}

/// NumPy compares in the array's own type, which moves float32's thresholds by a rounding.
template <class T> static std::chars_format chooseNotation(const std::vector<T> &values) {
  T smallest = std::numeric_limits<T>::infinity();
  T largest = 0;
  for (T value : values) {
    if (std::isfinite(value) && value != 0) {
      smallest = std::min(smallest, std::abs(value));
      largest = std::max(largest, std::abs(value));
    }
  }
  const bool positional = largest < kArrayPositionalLimit<T> &&
                          smallest >= static_cast<T>(kSmallestPositional) &&
                          largest / smallest <= kWidestPositionalRatio;
  return positional ? std::chars_format::fixed : std::chars_format::scientific;
}

static std::string positionalWord(const Digits &digits, const Widths &widths) {
  const std::string padding(widths.fraction - digits.fraction.size(), ' ');
  return digits.whole + '.' + digits.fraction + padding;
}

static std::string scientificWord(auto value, Digits digits, const Widths &widths) {
  // A short fraction is extended with the value's true digits, which need not be zeros.
  if (digits.fraction.size() < widths.fraction)
    digits =
        split(toChars(value, std::chars_format::scientific, static_cast<int>(widths.fraction)));
  if (digits.exponent.size() < widths.exponent)
    digits.exponent.insert(1, widths.exponent - digits.exponent.size(), '0');
  return digits.whole + '.' + digits.fraction + 'e' + digits.exponent;
}

static std::vector<std::string> alignRight(std::vector<std::string> words) {
  std::size_t width = 0;
  for (const std::string &word : words)
    width = std::max(width, word.size());
  for (std::string &word : words)
    word.insert(0, width - word.size(), ' ');
  return words;
}

template <class T> static std::vector<std::string> formatFloats(const std::vector<T> &values) {
  const std::chars_format notation = chooseNotation(values);
  Widths widths;
  for (T value : values) {
    if (std::isfinite(value)) {
      const Digits digits = shortestDigits(value, notation);
      widths.fraction = std::max(widths.fraction, digits.fraction.size());
      widths.exponent = std::max(widths.exponent, digits.exponent.size());
    }
  }

  std::vector<std::string> words;
  for (T value : values) {
    if (!std::isfinite(value))
      words.push_back(nonFiniteWord(value));
    else if (notation == std::chars_format::fixed)
      words.push_back(positionalWord(shortestDigits(value, notation), widths));
    else
      words.push_back(scientificWord(value, shortestDigits(value, notation), widths));
  }
  return alignRight(std::move(words));
}

template <class T> static std::string formatFloat(T value) {
  if (!std::isfinite(value))
    return nonFiniteWord(value);
  const double magnitude = std::abs(value);
  if (value != 0 && (magnitude < kSmallestPositional || magnitude >= kScalarPositionalLimit<T>))
    return toChars(value, std::chars_format::scientific);
  const std::string number = toChars(value, std::chars_format::fixed);
  return number.find('.') == std::string::npos ? number + ".0" : number;
}

std::string formatScalar(bool value) { return value ? "True" : "False"; }
std::string formatScalar(std::int64_t value) { return std::to_string(value); }
std::string formatScalar(float value) { return formatFloat(value); }
std::string formatScalar(double value) { return formatFloat(value); }

std::vector<std::string> formatElements(const std::vector<bool> &values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (bool value : values)
    words.emplace_back(value ? " True" : "False");
  return words;
}

std::vector<std::string> formatElements(const std::vector<std::int64_t> &values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (std::int64_t value : values)
    words.push_back(formatScalar(value));
  return alignRight(std::move(words));
}

std::vector<std::string> formatElements(const std::vector<float> &values) {
  return formatFloats(values);
}

std::vector<std::string> formatElements(const std::vector<double> &values) {
  return formatFloats(values);
}

} // namespace tnp::numpy
