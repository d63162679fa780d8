// How elementwise functions reach their primitives.
#pragma once

#include "NumPy/Arguments.h"

namespace tnp::numpy {

using core::Arithmetic;
using core::Opcode;

/// Brings all operands to `spec` and applies `primitive`. Arithmetic among weak arrays is weak.
template <class... Arrays>
Array apply(std::string_view function, const core::Primitive &primitive, const Spec &spec,
            const Arrays &...operands) {
  // An operand that is right as it is costs no reference count.
  const auto prepare = [&](const Array &x, Array &&conformed) {
    return x.spec() == spec ? &x : &(conformed = conform(function, x, spec));
  };
  return trace::bindAll(primitive, std::array{prepare(operands, Array())...},
                        (operands.weak() && ...));
}

inline Array unary(Opcode opcode, const Array &x, DType dtype) {
  return apply(core::infoOf(opcode).name, Arithmetic{opcode}, {x.shape(), dtype}, x);
}

inline Array binary(std::string_view function, const core::Primitive &primitive, const Array &a,
                    const Array &b, DType dtype) {
  return apply(function, primitive, {broadcastShapes(function, a.shape(), b.shape()), dtype}, a, b);
}

inline Array binary(Opcode opcode, const Array &a, const Array &b, DType dtype) {
  return binary(core::infoOf(opcode).name, Arithmetic{opcode}, a, b, dtype);
}

/// NumPy computes on bools as on its narrowest integers.
inline DType atLeastInteger(DType dtype) { return promote_types(dtype, uint8); }
inline DType atLeastFloat(DType dtype) { return promote_types(dtype, float32); }

} // namespace tnp::numpy
