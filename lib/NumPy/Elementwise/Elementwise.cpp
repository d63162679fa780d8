// Functions of one element at a time.
#include "tnp/elementwise.h"

#include "NumPy/Library.h"

namespace tnp {
using namespace numpy;
using core::Comparison;

Shape numpy::broadcastOperands(std::string_view function, arrays::Operands operands) {
  Shape shape = operands[0]->shape();
  for (const Array *operand : operands.subspan(1))
    shape = broadcastShapes(function, shape, operand->shape());
  const auto isDefault = [](const Array *x) { return arrays::nodeOf(*x).isDefault; };
  if (std::ranges::any_of(operands, isDefault) &&
      std::ranges::any_of(operands, [](const Array *x) { return !surelyEmpty(x->shape()); }))
    fail<ValueError>(function, ": an operand is a default-constructed Array, which is empty; "
                               "start a sum from Array(0)");
  return shape;
}

Array detail::weakened(const Array &x) { return x.is_weak() ? x : tracing::alias(x, true); }

static Array arithmeticOrLogic(Opcode opcode, Opcode onBools, const Array &a, const Array &b) {
  return binary(a.dtype() == bool_ && b.dtype() == bool_ ? onBools : opcode, a, b);
}

Array add(const Array &a, const Array &b) {
  return arithmeticOrLogic(Opcode::Add, Opcode::Maximum, a, b);
}
Array multiply(const Array &a, const Array &b) {
  return arithmeticOrLogic(Opcode::Multiply, Opcode::Minimum, a, b);
}
Array subtract(const Array &a, const Array &b) { return binary(Opcode::Subtract, a, b); }
Array divide(const Array &a, const Array &b) { return binary(Opcode::Divide, a, b, orFloat64); }
Array floor_divide(const Array &a, const Array &b) {
  return binary(Opcode::FloorDivide, a, b, atLeastInteger);
}
Array remainder(const Array &a, const Array &b) {
  return binary(Opcode::Remainder, a, b, atLeastInteger);
}
Array maximum(const Array &a, const Array &b) { return binary(Opcode::Maximum, a, b); }
Array minimum(const Array &a, const Array &b) { return binary(Opcode::Minimum, a, b); }
Array negative(const Array &x) { return unary(Opcode::Negative, x, x.dtype()); }
Array square(const Array &x) { return binary(Opcode::Multiply, x, x, atLeastInteger); }

Array abs(const Array &x) {
  if (!core::isComplex(x.dtype()))
    return x.dtype() == bool_ ? tracing::unshared(tracing::placed(x))
                              : unary(Opcode::Abs, x, x.dtype());
  constexpr auto body = [](const Array &z) { return hypot(real(z), imag(z)); };
  return composite<body>("abs", x.dtype(), core::realOf(x.dtype()), x);
}

/// No dtype holds both a uint64 and a negative integer, so the sign decides first.
static Array compareMixed(std::string_view function, Comparison comparison, const Array &a,
                          const Array &b) {
  const auto onBits = [&](const Array &x, const Array &y) {
    return binary(function, core::Compare{comparison}, astype(x, uint64), astype(y, uint64),
                  {uint64, false});
  };
  const bool leftIsSigned = a.dtype() != uint64;
  return where((leftIsSigned ? a : b) < 0, onBits(!leftIsSigned, leftIsSigned), onBits(a, b));
}

/// Integers compare exactly, even where their common dtype does not hold both.
static Array compare(std::string_view function, Comparison comparison, const Array &a,
                     const Array &b) {
  DType dtype = resultType(function, a, b);
  if (a.dtype() != b.dtype() && core::isInteger(a.dtype()) && core::isInteger(b.dtype())) {
    const auto isHeld = [&](const Array &x) {
      const std::optional<Scalar> literal = tracing::literalOf(x);
      return literal ? fits(*literal, dtype) : core::castsExactly(x.dtype(), dtype);
    };
    if (!core::isInteger(dtype) || !isHeld(a) || !isHeld(b))
      dtype = promote_types(a.dtype(), b.dtype());
    if (!core::isInteger(dtype))
      return compareMixed(function, comparison, a, b);
  }
  return binary(function, core::Compare{comparison}, a, b, {dtype, a.is_weak() && b.is_weak()});
}

Array equal(const Array &a, const Array &b) { return compare("equal", Comparison::Eq, a, b); }
Array not_equal(const Array &a, const Array &b) {
  return compare("not_equal", Comparison::Ne, a, b);
}
Array less(const Array &a, const Array &b) { return compare("less", Comparison::Lt, a, b); }
Array less_equal(const Array &a, const Array &b) {
  return compare("less_equal", Comparison::Le, a, b);
}
Array greater(const Array &a, const Array &b) { return compare("greater", Comparison::Gt, a, b); }
Array greater_equal(const Array &a, const Array &b) {
  return compare("greater_equal", Comparison::Ge, a, b);
}

static Array logical(std::string_view function, Opcode opcode, const Array &a, const Array &b) {
  return binary(function, Arithmetic{opcode}, a, b, {bool_, a.is_weak() && b.is_weak()});
}

Array logical_and(const Array &a, const Array &b) {
  return logical("logical_and", Opcode::Minimum, a, b);
}
Array logical_or(const Array &a, const Array &b) {
  return logical("logical_or", Opcode::Maximum, a, b);
}
Array logical_xor(const Array &a, const Array &b) {
  return logical("logical_xor", Opcode::BitwiseXor, a, b);
}
Array logical_not(const Array &x) { return equal(x, false); }

Array where(const Array &condition, const Array &x, const Array &y) {
  constexpr std::string_view kName = "where";
  const Spec spec{
      broadcastShapes(kName, condition.shape(), broadcastShapes(kName, x.shape(), y.shape())),
      resultType(kName, x, y)};
  const Array mask = conform(kName, condition, {spec.shape, bool_});
  const Array onTrue = conform(kName, x, spec);
  return bind(core::Select{}, mask, onTrue, conform(kName, y, spec));
}

} // namespace tnp
