// Functions on the bits of bools and integers.
#pragma once

#include "tnp/detail/operators.h"

#include <optional>
#include <string_view>

namespace tnp {

/// `a & b`
TNP_API Array bitwise_and(const Array &a, const Array &b);
/// `a | b`
TNP_API Array bitwise_or(const Array &a, const Array &b);
/// `a ^ b`
TNP_API Array bitwise_xor(const Array &a, const Array &b);
/// `a << b`; 0 for a count out of range.
TNP_API Array left_shift(const Array &a, const Array &b);
/// `a >> b`; the sign of `a` for a count out of range.
TNP_API Array right_shift(const Array &a, const Array &b);
/// `~x`
TNP_API Array invert(const Array &x);

/// The operators are the functions above. Shifts have none, since `<<` prints.
/// @{
inline Array operator&(const Array &a, const Array &b) {
  return detail::as_operator<bitwise_and>(a, b);
}
inline Array operator|(const Array &a, const Array &b) {
  return detail::as_operator<bitwise_or>(a, b);
}
inline Array operator^(const Array &a, const Array &b) {
  return detail::as_operator<bitwise_xor>(a, b);
}
inline Array operator~(const Array &x) { return detail::as_operator<invert>(x); }
inline Array &operator&=(Array &a, const Array &b) { return a = a & b; }
inline Array &operator|=(Array &a, const Array &b) { return a = a | b; }
inline Array &operator^=(Array &a, const Array &b) { return a = a ^ b; }
/// @}

/// How many bits of the magnitude are set, as uint8.
TNP_API Array bitwise_count(const Array &x);
/// Eight elements along `axis` as the bits of one uint8: the first as the highest, unless
/// `bitorder` is "little".
TNP_API Array packbits(const Array &a, std::optional<std::int64_t> axis = {},
                       std::string_view bitorder = "big");
/// The inverse of `packbits`. `count` is how many bits to give; or if it is negative, to leave off.
TNP_API Array unpackbits(const Array &a, std::optional<std::int64_t> axis = {},
                         std::optional<std::int64_t> count = {}, std::string_view bitorder = "big");

} // namespace tnp
