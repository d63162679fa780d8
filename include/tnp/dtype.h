// Element types, and the C++ types that stand for them.
#pragma once

#include "tnp/detail/export.h"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace tnp {

/// The type of an array's elements.
enum class DType : std::uint8_t { bool_, uint8, int32, int64, float32, float64 };
using enum DType;

/// NumPy's name for `dtype`, such as "float32".
TNP_API std::string_view name(DType dtype);
/// The bytes that one element takes.
TNP_API std::size_t itemsize(DType dtype);
/// The dtype of `a + b`, by NumPy 2's rules.
TNP_API DType promote_types(DType a, DType b);
/// Writes the dtype's name.
TNP_API std::ostream &operator<<(std::ostream &out, DType dtype);

/// A C++ type that some dtype stores.
template <class T>
concept Element =
    std::same_as<T, bool> || std::same_as<T, std::uint8_t> || std::same_as<T, float> ||
    std::same_as<T, double> || (std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8));

/// The dtype that stores a `T`.
template <Element T>
inline constexpr DType dtype_of = std::same_as<T, bool>    ? bool_
                                  : std::floating_point<T> ? (sizeof(T) == 4 ? float32 : float64)
                                  : sizeof(T) == 1         ? uint8
                                  : sizeof(T) == 4         ? int32
                                                           : int64;

} // namespace tnp
