// A C++ number on its way into an array.
#pragma once

#include "tnp/dtype.h"
#include "tnp/error.h"

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <variant>

namespace tnp {

/// Any built-in number or `bool`.
template <class T>
concept Number = std::is_arithmetic_v<T>;

/// A bool, an integer or a float, held as Python would hold it.
class Scalar {
public:
  template <Number T> Scalar(T number) {
    if constexpr (std::same_as<T, bool>) {
      value_ = number;
    } else if constexpr (std::floating_point<T>) {
      value_ = static_cast<double>(number);
    } else {
      if constexpr (std::unsigned_integral<T> && sizeof(T) == sizeof(std::int64_t))
        if (number > T{std::numeric_limits<std::int64_t>::max()})
          throw OverflowError("the integer " + std::to_string(number) +
                              " is out of bounds for int64");
      value_ = static_cast<std::int64_t>(number);
    }
  }

  /// `bool_`, `int64` or `float64`.
  DType dtype() const {
    return std::visit([]<class T>(T) { return dtype_of<T>; }, value_);
  }

  /// The value after a C++ `static_cast`.
  template <Number T> T as() const {
    return std::visit([](auto value) { return static_cast<T>(value); }, value_);
  }

private:
  std::variant<bool, std::int64_t, double> value_;
};

} // namespace tnp
