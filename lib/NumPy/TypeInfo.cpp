// Questions about dtypes.
#include "tnp/type_info.h"

#include "NumPy/Library.h"

#include <algorithm>
#include <cmath>

namespace tnp {

using namespace numpy;

DType result_type(const std::vector<Array> &arrays) { return resultType("result_type", arrays); }

bool can_cast(DType from, DType to, std::string_view casting) {
  if (casting == "no" || casting == "equiv")
    return from == to;
  if (casting == "safe" || casting == "same_kind")
    return promote_types(from, to) == to ||
           (casting == "same_kind" && core::kindOf(from) <= core::kindOf(to));
  if (casting != "unsafe")
    fail<ValueError>("can_cast: there is no casting rule \"", casting, '"');
  return true;
}

static DType smallestInteger(const Array &a) {
  const bool isNegative = static_cast<bool>(a < 0);
  const Scalar value = isNegative ? Scalar(a.item<std::int64_t>()) : a.item<std::uint64_t>();
  const std::array candidates = isNegative ? std::array{int8, int16, int32, int64}
                                           : std::array{uint8, uint16, uint32, uint64};
  return *std::ranges::find_if(candidates, [&](DType dtype) { return fits(value, dtype); });
}

DType min_scalar_type(const Array &a) {
  if (a.ndim() > 0 || a.dtype() == bool_ || core::isHalf(a.dtype()))
    return a.dtype();
  if (core::isInteger(a.dtype()))
    return smallestInteger(a);
  // NumPy's limits, which are round numbers a little below the largest finite ones.
  constexpr double kHalfLimit = 65000, kSingleLimit = 3.4e38;
  const auto value = a.item<std::complex<double>>();
  const auto isBelow = [&](double limit) {
    return std::abs(value.real()) < limit && std::abs(value.imag()) < limit;
  };
  if (core::isComplex(a.dtype()))
    return isBelow(kSingleLimit) ? complex64 : a.dtype();
  if (isBelow(kHalfLimit) || !std::isfinite(value.real()))
    return float16;
  return isBelow(kSingleLimit) ? float32 : a.dtype();
}

bool issubdtype(DType dtype, Family family) {
  using enum core::Kind;
  constexpr auto kKinds = std::to_array<std::pair<core::Kind, core::Kind>>({{Unsigned, Complex},
                                                                            {Unsigned, Signed},
                                                                            {Signed, Signed},
                                                                            {Unsigned, Unsigned},
                                                                            {Float, Complex},
                                                                            {Float, Float},
                                                                            {Complex, Complex}});
  const auto [lowest, highest] = kKinds[static_cast<std::size_t>(family)];
  return core::kindOf(dtype) >= lowest && core::kindOf(dtype) <= highest;
}

bool isdtype(DType dtype, std::string_view kind) {
  constexpr auto kNames =
      std::to_array<std::pair<std::string_view, Family>>({{"numeric", number},
                                                          {"integral", integer},
                                                          {"signed integer", signedinteger},
                                                          {"unsigned integer", unsignedinteger},
                                                          {"real floating", floating},
                                                          {"complex floating", complexfloating}});
  for (const auto &[name, family] : kNames)
    if (name == kind)
      return issubdtype(dtype, family);
  if (kind != "bool")
    fail<ValueError>("isdtype: there is no kind \"", kind, '"');
  return dtype == bool_;
}

FloatInfo finfo(DType dtype) {
  if (!core::isInexact(dtype))
    fail<ValueError>("finfo: needs a float dtype, got ", dtype);
  const core::DTypeInfo &info = core::infoOf(core::realOf(dtype));
  const int bits = 8 * info.bytes, fraction = info.digits - 1, exponent = bits - info.digits;
  const int highest = (1 << (exponent - 1)) - 1;
  const double eps = std::ldexp(1, -fraction), largest = std::ldexp(2 - eps, highest);
  const int precision = static_cast<int>(-std::log10(eps));
  return {info.dtype,
          bits,
          fraction,
          exponent,
          precision,
          eps,
          largest,
          -largest,
          std::ldexp(1, 1 - highest),
          std::ldexp(eps, 1 - highest),
          core::convertScalar(std::pow(10.0, -precision), info.dtype).as<double>()};
}

IntegerInfo iinfo(DType dtype) {
  if (!core::isInteger(dtype))
    fail<ValueError>("iinfo: needs an integer dtype, got ", dtype);
  return {dtype, 8 * core::infoOf(dtype).bytes, core::lowest(dtype).as<std::int64_t>(),
          core::highest(dtype).as<std::uint64_t>()};
}

std::int64_t size(const Array &a, std::optional<std::int64_t> axis) {
  return axis ? a.shape()[normalizeAxis("size", *axis, a.ndim())] : a.size();
}

} // namespace tnp
