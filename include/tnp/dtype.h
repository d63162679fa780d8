// Element types, and the C++ types that stand for them.
#pragma once

#include "tnp/detail/export.h"

#include <bit>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace tnp {

/// The type of an array's elements.
enum class DType : std::uint8_t {
  bool_,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
using enum DType;

/// The dtypes of Python's numbers.
inline constexpr DType int_ = int64, float_ = float64, complex_ = complex128;

/// NumPy's name for `dtype`, such as "float32".
TNP_API std::string_view name(DType dtype);
/// The bytes that one element takes.
TNP_API std::size_t itemsize(DType dtype);
/// The dtype of `a + b`, by NumPy 2's rules.
TNP_API DType promote_types(DType a, DType b);
/// Writes the dtype's name.
TNP_API std::ostream &operator<<(std::ostream &out, DType dtype);

/// `std::complex` of `float` or of `double`.
template <class T>
concept Complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

namespace detail {
template <class T, class... Others>
concept OneOf = (std::same_as<T, Others> || ...);
} // namespace detail

/// A C++ type that some dtype stores. The 16-bit floats have none: read them as `float`.
template <class T>
concept Element =
    (std::integral<T> && !detail::OneOf<T, char, wchar_t, char8_t, char16_t, char32_t>) ||
    detail::OneOf<T, float, double> || Complex<T>;

/// The dtype that stores a `T`.
template <Element T>
inline constexpr DType dtype_of =
    std::same_as<T, bool> ? bool_
    : Complex<T>          ? (sizeof(T) == 8 ? complex64 : complex128)
    : std::floating_point<T>
        ? (sizeof(T) == 4 ? float32 : float64)
        : static_cast<DType>(static_cast<int>(std::is_signed_v<T> ? int8 : uint8) +
                             std::countr_zero(sizeof(T)));

} // namespace tnp
