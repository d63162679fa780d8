// How elementwise functions reach their primitives.
#pragma once

#include "NumPy/Arguments.h"

namespace tnp::numpy {

using core::Arithmetic;
using core::Opcode;

/// `x` itself if it has `spec`, which costs no reference count; else `conformed`, made to have it.
inline const Array *prepare(std::string_view function, const Array &x, const Spec &spec,
                            Array &&conformed = Array()) {
  return surelyEqual(x.spec(), spec) ? &x : &(conformed = conform(function, x, spec));
}

/// The shape of an elementwise result. Whoever sums into a default `Array` takes it for zero, as
/// `double{}` is, and would get an empty result without a word.
Shape broadcastOperands(std::string_view function, arrays::Operands operands);

inline Array unary(Opcode opcode, const Array &x, DType dtype) {
  if (!x.is_weak())
    if (std::optional<Array> result = tracing::bindFlat(opcode, std::array{&x}, dtype))
      return std::move(*result);
  return bindAll(Arithmetic{opcode},
                 std::array{prepare(core::infoOf(opcode).name, x,
                                    {x.shape(), x.is_weak() ? core::literalDType(dtype) : dtype})},
                 x.is_weak() && core::functionsKeepWeakness());
}

/// Brings both operands to `dtype` and to one shape, and applies `primitive`.
inline Array binary(std::string_view function, const core::Primitive &primitive, const Array &a,
                    const Array &b, core::WeakDType type) {
  const Spec spec{broadcastOperands(function, std::array{&a, &b}), type.dtype};
  return bindAll(primitive, std::array{prepare(function, a, spec), prepare(function, b, spec)},
                 type.weak && core::functionsKeepWeakness());
}

/// The same, in the dtype that `lift` makes of the operands' common one.
inline Array binary(Opcode opcode, const Array &a, const Array &b, DType (*lift)(DType) = nullptr) {
  const std::string_view name = core::infoOf(opcode).name;
  core::WeakDType type =
      a.dtype() == b.dtype() && !a.is_weak() ? typeOf(a) : promoted(name, typeOf(a), typeOf(b));
  if (lift)
    type.dtype =
        a.is_weak() && b.is_weak() ? core::literalDType(lift(type.dtype)) : lift(type.dtype);
  if (!type.weak)
    if (std::optional<Array> result = tracing::bindFlat(opcode, std::array{&a, &b}, type.dtype))
      return std::move(*result);
  return binary(name, Arithmetic{opcode}, a, b, type);
}

/// The float dtype for a function of two operands. Each of two integers finds its own first.
inline DType floatType(std::string_view function, const Array &a, const Array &b) {
  const DType dtype = resultType(function, a, b);
  return core::isInexact(dtype) || a.is_weak() || b.is_weak()
             ? atLeastFloat(dtype)
             : promote_types(atLeastFloat(a.dtype()), atLeastFloat(b.dtype()));
}

inline DType requireReal(std::string_view function, DType dtype) {
  if (core::isComplex(dtype))
    fail<TypeError>(function, ": needs real numbers, got ", dtype);
  return dtype;
}

/// `Body` of the operands, in `dtype` and broadcast, as one eager kernel that gives `result`.
/// With `Widens`, 16-bit floats compute in float32 all the way, and round once.
template <auto Body, bool Widens = true, std::same_as<Array>... Each>
Array composite(std::string_view function, DType dtype, DType result, const Each &...operands) {
  static constexpr tracing::Composite kComposite{[](const Arrays &in) {
    const DType given = in[0].dtype();
    const bool widens = Widens && core::isHalf(given);
    const Array value = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Body((widens ? in[I].astype(float32) : in[I])...);
    }(std::index_sequence_for<Each...>());
    return widens && value.dtype() == float32 ? value.astype(given) : value;
  }};
  const Spec spec{broadcastOperands(function, std::array{&operands...}), dtype};
  return tracing::bindComposite(function, kComposite,
                                std::array{prepare(function, operands, spec)...}, result);
}

} // namespace tnp::numpy
