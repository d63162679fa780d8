// Functions on the bits of bools and integers.
#include "tnp/bitwise.h"

#include "NumPy/Elementwise.h"

namespace tnp {

using namespace numpy;

Array bitwise_and(const Array &a, const Array &b) { return binary(Opcode::BitwiseAnd, a, b); }
Array bitwise_or(const Array &a, const Array &b) { return binary(Opcode::BitwiseOr, a, b); }
Array bitwise_xor(const Array &a, const Array &b) { return binary(Opcode::BitwiseXor, a, b); }
Array left_shift(const Array &a, const Array &b) {
  return binary(Opcode::LeftShift, a, b, atLeastInteger);
}
Array right_shift(const Array &a, const Array &b) {
  return binary(Opcode::RightShift, a, b, atLeastInteger);
}

Array invert(const Array &x) {
  const Array ones = tracing::constant(-1, x.spec(), x.weak());
  return binary(Opcode::BitwiseXor, x, ones);
}

} // namespace tnp
