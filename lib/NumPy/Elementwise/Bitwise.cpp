// Functions on the bits of bools and integers.
#include "tnp/bitwise.h"

#include "NumPy/Library.h"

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
  const Array ones = tracing::constant(-1, x.spec(), x.is_weak());
  return binary(Opcode::BitwiseXor, x, ones);
}

Array bitwise_count(const Array &x) {
  if (core::isInexact(x.dtype()))
    fail<TypeError>("bitwise_count: needs integers, got ", x.dtype());
  // It adds up the counts of pairs, then of nibbles, and then of all bytes.
  constexpr auto body = [](const Array &n) {
    constexpr std::int64_t kEachByte = 0x0101010101010101;
    Array bits = abs(astype(n, n.dtype() == uint64 ? uint64 : int64)).view(uint64);
    bits -= right_shift(bits, 1) & 0x55 * kEachByte;
    bits = (bits & 0x33 * kEachByte) + (right_shift(bits, 2) & 0x33 * kEachByte);
    return astype(right_shift(((bits + right_shift(bits, 4)) & 0x0F * kEachByte) * kEachByte, 56),
                  uint8);
  };
  return composite<body>("bitwise_count", x.dtype(), uint8, x);
}

static Array bitValues(std::string_view function, std::string_view bitorder) {
  const Array rising = left_shift(1, arange(8, uint8));
  return pickOption(function, "bitorder", bitorder, {"big", "little"}) == 0 ? flip(rising) : rising;
}

Array packbits(const Array &a, std::optional<std::int64_t> axis, std::string_view bitorder) {
  if (core::isInexact(a.dtype()))
    fail<TypeError>("packbits: needs bools or integers, got ", a.dtype());
  const auto [x, packed] = axisOrFlat("packbits", astype(a, bool_), axis);
  const Extent bytes = core::ceilDiv(x.extent(packed), 8);
  const Array rows = withLength(moveaxis(x, packed, -1), 8 * bytes);
  const Array groups =
      rows.reshape(core::concat(withExtent(rows.shape(), rows.ndim() - 1, bytes), 8));
  return moveaxis(sum(where(groups, bitValues("packbits", bitorder), 0), -1, {.dtype = uint8}), -1,
                  packed);
}

Array unpackbits(const Array &a, std::optional<std::int64_t> axis,
                 std::optional<std::int64_t> count, std::string_view bitorder) {
  if (a.dtype() != uint8)
    fail<TypeError>("unpackbits: needs uint8, got ", a.dtype());
  const auto [x, packed] = axisOrFlat("unpackbits", a, axis);
  const Array rows = moveaxis(x, packed, -1);
  const Extent all = 8 * x.extent(packed), wanted = !count       ? all
                                                    : *count < 0 ? all + *count
                                                                 : *count;
  require(isAtMost(0, wanted), "unpackbits: cannot leave off ", all - wanted, " of ", all, " bits");
  const Array bits =
      astype((expand_dims(rows, -1) & bitValues("unpackbits", bitorder)) != 0, uint8);
  return moveaxis(withLength(bits.reshape(withExtent(rows.shape(), rows.ndim() - 1, all)), wanted),
                  -1, packed);
}

} // namespace tnp
