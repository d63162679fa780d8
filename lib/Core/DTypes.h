// What the compiler knows about each dtype, and about single values of one.
#pragma once

#include "tnp/dtype.h"
#include "tnp/scalar.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace tnp::core {

/// In the order in which kinds promote.
enum class Kind : std::uint8_t { Bool, Unsigned, Signed, Float };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  Kind kind;
  int bytes;
};

/// Indexed by `DType`. Within a kind, narrow types come first.
inline constexpr auto kDTypes = std::to_array<DTypeInfo>({
    {bool_, "bool", Kind::Bool, 1},
    {uint8, "uint8", Kind::Unsigned, 1},
    {int32, "int32", Kind::Signed, 4},
    {int64, "int64", Kind::Signed, 8},
    {float32, "float32", Kind::Float, 4},
    {float64, "float64", Kind::Float, 8},
});

constexpr const DTypeInfo &infoOf(DType dtype) { return kDTypes[static_cast<std::size_t>(dtype)]; }
constexpr Kind kindOf(DType dtype) { return infoOf(dtype).kind; }
constexpr bool isFloat(DType dtype) { return kindOf(dtype) == Kind::Float; }
constexpr bool isInteger(DType dtype) { return dtype != bool_ && !isFloat(dtype); }
/// Bools, integers, floats: a weak array takes any dtype that is not of a lower level.
constexpr int levelOf(DType dtype) { return isFloat(dtype) ? 2 : dtype == bool_ ? 0 : 1; }

/// The ends of a dtype's range; the infinities for floats.
Scalar lowest(DType dtype);
Scalar highest(DType dtype);

/// What the `convert` primitive makes of `value`.
Scalar convertScalar(Scalar value, DType dtype);
/// The bits of a value that its dtype can hold, for exact comparison.
std::int64_t bitsOf(Scalar value);

Scalar loadScalar(const void *address, DType dtype);
void storeScalar(void *address, DType dtype, Scalar value);

} // namespace tnp::core
