// Promotion of dtypes, and conversion of single values between them.
#include "Core/DTypes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <ostream>

namespace tnp {
using namespace core;

std::string_view name(DType dtype) { return infoOf(dtype).name; }
std::size_t itemsize(DType dtype) { return infoOf(dtype).bytes; }
std::ostream &operator<<(std::ostream &out, DType dtype) { return out << name(dtype); }

/// NumPy's "safe" casts. It counts int64 to float64 among them, for want of a wider float.
static bool castsSafely(const DTypeInfo &from, const DTypeInfo &to) {
  if (from.kind == to.kind)
    return from.bytes <= to.bytes;
  return from.kind < to.kind &&
         (from.kind == Kind::Bool || from.bytes < to.bytes || to.dtype == float64);
}

DType promote_types(DType a, DType b) {
  if (a == b)
    return a;
  return std::ranges::find_if(kDTypes,
                              [&](const DTypeInfo &to) {
                                return castsSafely(infoOf(a), to) && castsSafely(infoOf(b), to);
                              })
      ->dtype;
}

/// Calls `use` with a zero of the C++ type that stores `dtype`.
static auto withType(DType dtype, const auto &use) {
  switch (dtype) {
  case bool_:
    return use(bool{});
  case uint8:
    return use(std::uint8_t{});
  case int32:
    return use(std::int32_t{});
  case int64:
    return use(std::int64_t{});
  case float32:
    return use(float{});
  case float64:
    break;
  }
  return use(double{});
}

Scalar core::lowest(DType dtype) {
  return convertScalar(dtype == bool_ ? 0 : -std::numeric_limits<double>::infinity(), dtype);
}

Scalar core::highest(DType dtype) {
  return convertScalar(std::numeric_limits<double>::infinity(), dtype);
}

template <class T> static T convertTo(Scalar value) {
  if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    if (value.dtype() == float64) {
      using Limits = std::numeric_limits<T>;
      const auto real = value.as<double>();
      if (std::isnan(real))
        return 0;
      if (real <= static_cast<double>(Limits::min()))
        return Limits::min();
      if (real >= static_cast<double>(Limits::max()))
        return Limits::max();
    }
  }
  return value.as<T>();
}

Scalar core::convertScalar(Scalar value, DType dtype) {
  return withType(dtype, [&]<class T>(T) { return Scalar(convertTo<T>(value)); });
}

std::int64_t core::bitsOf(Scalar value) {
  return value.dtype() == float64 ? std::bit_cast<std::int64_t>(value.as<double>())
                                  : value.as<std::int64_t>();
}

Scalar core::loadScalar(const void *address, DType dtype) {
  return withType(dtype, [&](auto element) {
    std::memcpy(&element, address, sizeof element);
    return Scalar(element);
  });
}

void core::storeScalar(void *address, DType dtype, Scalar value) {
  withType(dtype, [&]<class T>(T element) {
    element = convertTo<T>(value);
    std::memcpy(address, &element, sizeof element);
  });
}

} // namespace tnp
