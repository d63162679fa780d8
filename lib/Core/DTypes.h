// What the compiler knows about each dtype, and about single values of one.
#pragma once

#include "tnp/dtype.h"
#include "tnp/scalar.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tnp::core {

/// In the order in which kinds promote.
enum class Kind : std::uint8_t { Bool, Unsigned, Signed, Float, Complex };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  Kind kind;
  int bytes;
  /// The binary digits of a magnitude, or of a mantissa.
  int digits;
};

/// Indexed by `DType`. Within a kind, narrow types come first.
inline constexpr auto kDTypes = std::to_array<DTypeInfo>({
    {bool_, "bool", Kind::Bool, 1, 1},
    {int8, "int8", Kind::Signed, 1, 7},
    {int16, "int16", Kind::Signed, 2, 15},
    {int32, "int32", Kind::Signed, 4, 31},
    {int64, "int64", Kind::Signed, 8, 63},
    {uint8, "uint8", Kind::Unsigned, 1, 8},
    {uint16, "uint16", Kind::Unsigned, 2, 16},
    {uint32, "uint32", Kind::Unsigned, 4, 32},
    {uint64, "uint64", Kind::Unsigned, 8, 64},
    {float16, "float16", Kind::Float, 2, 11},
    {bfloat16, "bfloat16", Kind::Float, 2, 8},
    {float32, "float32", Kind::Float, 4, 24},
    {float64, "float64", Kind::Float, 8, 53},
    {complex64, "complex64", Kind::Complex, 8, 24},
    {complex128, "complex128", Kind::Complex, 16, 53},
});

constexpr const DTypeInfo &infoOf(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)]; }
constexpr Kind kindOf(DType dtype) { return infoOf(dtype).kind; }
constexpr bool isFloat(DType dtype) { return kindOf(dtype) == Kind::Float; }
constexpr bool isComplex(DType dtype) { return kindOf(dtype) == Kind::Complex; }
constexpr bool isInexact(DType dtype) { return kindOf(dtype) >= Kind::Float; }
constexpr bool isInteger(DType dtype) { return dtype != bool_ && !isInexact(dtype); }
/// These are only stored. Each operation computes in float32, and rounds its result.
constexpr bool isHalf(DType dtype) { return dtype == float16 || dtype == bfloat16; }
constexpr DType computedAs(DType dtype) { return isHalf(dtype) ? float32 : dtype; }

/// Bools, integers, floats, complex: a weak array takes any dtype that is not of a lower level.
constexpr int levelOf(DType dtype) {
  return isInexact(dtype) ? (isComplex(dtype) ? 3 : 2) : dtype == bool_ ? 0 : 1;
}

/// The dtype of a real or an imaginary part.
constexpr DType realOf(DType dtype) {
  return dtype == complex64 ? float32 : dtype == complex128 ? float64 : dtype;
}

/// The inverse of `name`.
constexpr std::optional<DType> dtypeNamed(std::string_view text) {
  for (const DTypeInfo &info : kDTypes)
    if (info.name == text)
      return info.dtype;
  return std::nullopt;
}

/// Whether `to` holds every value of `from`.
bool castsExactly(DType from, DType to);

/// The ends of a dtype's range; the infinities for floats.
Scalar lowest(DType dtype);
Scalar highest(DType dtype);

/// What the `convert` primitive makes of `value`.
Scalar convertScalar(Scalar value, DType dtype);
/// The bits of a value and of its imaginary part, for exact comparison.
std::array<std::int64_t, 2> bitsOf(Scalar value);

Scalar loadScalar(const void *address, DType dtype);
void storeScalar(void *address, DType dtype, Scalar value);

} // namespace tnp::core
