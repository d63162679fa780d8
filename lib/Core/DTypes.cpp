// NumPy's promotion of dtypes, and conversion of single values between them.
#include "Core/DTypes.h"

#include "Core/FloatEnvironment.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <ostream>
#include <tuple>

namespace tnp {

using namespace core;

std::string_view name(DType dtype) { return infoOf(dtype).name; }
std::size_t itemsize(DType dtype) { return infoOf(dtype).bytes; }
std::ostream &operator<<(std::ostream &out, DType dtype) { return out << name(dtype); }

bool core::castsExactly(DType from, DType to) {
  // bfloat16 has the fewer digits, and the wider range.
  return kindOf(from) <= kindOf(to) && infoOf(from).digits <= infoOf(to).digits &&
         (from != bfloat16 || to != float16);
}

DType promote_types(DType a, DType b) {
  if (castsExactly(a, b) || castsExactly(b, a))
    return castsExactly(a, b) ? b : a;
  const auto *found = std::ranges::find_if(kDTypes, [&](const DTypeInfo &to) {
    return castsExactly(a, to.dtype) && castsExactly(b, to.dtype);
  });
  // For want of a wider float.
  return found != kDTypes.end()         ? found->dtype
         : isComplex(a) || isComplex(b) ? complex128
                                        : float64;
}

namespace {

/// The upper half of a float32.
struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(double value) {
    const auto wide = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    bits = (std::isnan(value) ? wide | 0x400000 : wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
  }
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

/// Calls `use` with a zero of the C++ type that stores `dtype`.
template <std::size_t Next = 0> auto withType(DType dtype, const auto &use) {
  using Types = std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                           std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, _Float16,
                           BFloat16, float, double, std::complex<float>, std::complex<double>>;
  if constexpr (Next + 1 < kDTypes.size())
    if (static_cast<std::size_t>(dtype) != Next)
      return withType<Next + 1>(dtype, use);
  return use(std::tuple_element_t<Next, Types>{});
}

template <class T> T convertTo(Scalar value) {
  if constexpr (std::integral<T> && !std::same_as<T, bool>) {
    if (isInexact(value.dtype())) {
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
  if constexpr (Element<T>)
    return value.as<T>();
  else
    return static_cast<T>(isInexact(value.dtype()) ? value.as<double>() : value.as<float>());
}

template <class T> Scalar scalarOf(T element) {
  if constexpr (Element<T>)
    return element;
  else
    return static_cast<double>(element);
}

/// Whether it is the dtype of `1` or of `1.0`. A `Scalar` holds those bit for bit, so moving one
/// needs no guard of the floating-point modes, which would take longer than all the rest.
bool isLiteral(DType dtype) { return dtype == int64 || dtype == float64; }

Scalar extreme(DType dtype, double infinity) {
  return convertScalar(std::complex(infinity, isComplex(dtype) ? infinity : 0), dtype);
}

} // namespace

Scalar core::lowest(DType dtype) {
  return extreme(dtype, dtype == bool_ ? 0 : -std::numeric_limits<double>::infinity());
}

Scalar core::highest(DType dtype) {
  return extreme(dtype, std::numeric_limits<double>::infinity());
}

Scalar core::convertScalar(Scalar value, DType dtype) {
  const DefaultFloatEnvironment environment;
  return withType(dtype, [&]<class T>(T) { return scalarOf(convertTo<T>(value)); });
}

std::array<std::int64_t, 2> core::bitsOf(Scalar value) {
  if (!isInexact(value.dtype()))
    return {value.as<std::int64_t>(), 0};
  return std::bit_cast<std::array<std::int64_t, 2>>(value.as<std::complex<double>>());
}

Scalar core::loadScalar(const void *address, DType dtype) {
  // Any byte but 0 is true, and only 1 is a C++ bool.
  if (dtype == bool_)
    return *static_cast<const std::uint8_t *>(address) != 0;
  const auto load = [&](auto element) {
    std::memcpy(&element, address, sizeof element);
    return scalarOf(element);
  };
  if (isLiteral(dtype))
    return dtype == int64 ? load(std::int64_t{}) : load(double{});
  const DefaultFloatEnvironment environment;
  return withType(dtype, load);
}

void core::storeScalar(void *address, DType dtype, Scalar value) {
  const auto store = [&](auto element) { std::memcpy(address, &element, sizeof element); };
  if (isLiteral(dtype) && value.dtype() == dtype)
    return dtype == int64 ? store(value.as<std::int64_t>()) : store(value.as<double>());
  const DefaultFloatEnvironment environment;
  withType(dtype, [&]<class T>(T) { store(convertTo<T>(value)); });
}

} // namespace tnp
