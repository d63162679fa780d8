// Functions on the bits of bools and integers.
#pragma once

#include "tnp/array.h"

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
inline Array operator&(const Array &a, const Array &b) { return bitwise_and(a, b); }
inline Array operator|(const Array &a, const Array &b) { return bitwise_or(a, b); }
inline Array operator^(const Array &a, const Array &b) { return bitwise_xor(a, b); }
inline Array operator~(const Array &x) { return invert(x); }
/// @}

} // namespace tnp
