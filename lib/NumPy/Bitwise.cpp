// Functions on the bits of bools and integers.
#include "tnp/bitwise.h"

#include "NumPy/Elementwise.h"

namespace tnp {

using namespace numpy;

Array bitwise_and(const Array &a, const Array &b) {
  return binary(Opcode::BitwiseAnd, a, b, resultType(a, b));
}
Array bitwise_or(const Array &a, const Array &b) {
  return binary(Opcode::BitwiseOr, a, b, resultType(a, b));
}
Array bitwise_xor(const Array &a, const Array &b) {
  return binary(Opcode::BitwiseXor, a, b, resultType(a, b));
}
Array left_shift(const Array &a, const Array &b) {
  return binary(Opcode::LeftShift, a, b, atLeastInteger(resultType(a, b)));
}
Array right_shift(const Array &a, const Array &b) {
  return binary(Opcode::RightShift, a, b, atLeastInteger(resultType(a, b)));
}

Array invert(const Array &x) {
  const Array ones = trace::constant(core::convertScalar(-1, x.dtype()), x.spec(), /*weak=*/true);
  return binary(Opcode::BitwiseXor, x, ones, x.dtype());
}

} // namespace tnp
