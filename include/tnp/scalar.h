// A C++ number on its way into an array.
#pragma once

#include "tnp/dtype.h"
#include "tnp/error.h"

#include <concepts>
#include <cstdint>
#include <limits>
#include <variant>

namespace tnp {

/// Any built-in number, `bool`, or a `std::complex`.
template <class T>
concept Number = std::is_arithmetic_v<T> || Complex<T>;

/// A bool, an integer, a float or a complex number, held as Python would hold it.
class Scalar {
public:
  template <Number T> Scalar(T number) {
    if constexpr (std::same_as<T, bool>)
      value_ = number;
    else if constexpr (Complex<T>)
      value_ = std::complex<double>(number);
    else if constexpr (std::floating_point<T>)
      value_ = static_cast<double>(number);
    else if (std::is_unsigned_v<T> && static_cast<std::int64_t>(number) < 0)
      value_ = static_cast<std::uint64_t>(number);
    else
      value_ = static_cast<std::int64_t>(number);
  }

  /// `bool_`, `int64`, `float64` or `complex128`; `uint64` for an integer that needs it.
  DType dtype() const {
    return std::visit([]<class T>(T) { return dtype_of<T>; }, value_);
  }

  /// The value after a C++ `static_cast`. A real type takes the real part.
  template <Number T> T as() const {
    return std::visit([](auto value) { return cast<T>(value); }, value_);
  }

private:
  template <class T, class From> static T cast(From value) {
    if constexpr (Complex<T> && !Complex<From>)
      return T(static_cast<decltype(T().real())>(value));
    else if constexpr (Complex<From> && std::same_as<T, bool>)
      return value != From();
    else if constexpr (Complex<From> && !Complex<T>)
      return static_cast<T>(value.real());
    else
      return static_cast<T>(value);
  }

  std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>> value_;
};

} // namespace tnp
