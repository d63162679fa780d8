// Functions of one element at a time.
#include "tnp/elementwise.h"

#include "NumPy/Elementwise.h"

namespace tnp {
using namespace numpy;
using core::Comparison;

Array add(const Array &a, const Array &b) {
  const DType dtype = resultType(a, b);
  return binary("add", Arithmetic{dtype == bool_ ? Opcode::Maximum : Opcode::Add}, a, b, dtype);
}

Array multiply(const Array &a, const Array &b) {
  const DType dtype = resultType(a, b);
  return binary("multiply", Arithmetic{dtype == bool_ ? Opcode::Minimum : Opcode::Multiply}, a, b,
                dtype);
}

Array subtract(const Array &a, const Array &b) {
  return binary(Opcode::Subtract, a, b, resultType(a, b));
}

Array divide(const Array &a, const Array &b) {
  const DType dtype = resultType(a, b);
  return binary(Opcode::Divide, a, b, core::isFloat(dtype) ? dtype : float64);
}

Array floor_divide(const Array &a, const Array &b) {
  return binary(Opcode::FloorDivide, a, b, atLeastInteger(resultType(a, b)));
}
Array remainder(const Array &a, const Array &b) {
  return binary(Opcode::Remainder, a, b, atLeastInteger(resultType(a, b)));
}
Array maximum(const Array &a, const Array &b) {
  return binary(Opcode::Maximum, a, b, resultType(a, b));
}
Array minimum(const Array &a, const Array &b) {
  return binary(Opcode::Minimum, a, b, resultType(a, b));
}

Array negative(const Array &x) { return unary(Opcode::Negative, x, x.dtype()); }
Array abs(const Array &x) { return x.dtype() == bool_ ? x : unary(Opcode::Abs, x, x.dtype()); }
Array square(const Array &x) { return binary(Opcode::Multiply, x, x, atLeastInteger(x.dtype())); }

/// A weak integer that the other operand's dtype may not hold is compared exactly all the same.
static Array compare(std::string_view function, Comparison comparison, const Array &a,
                     const Array &b) {
  DType dtype = resultType(a, b);
  for (const Array *operand : {&a, &b})
    if (operand->dtype() == int64 && core::isInteger(dtype))
      if (const std::optional<Scalar> literal = trace::literalOf(*operand);
          !literal || !fits(*literal, dtype))
        dtype = int64;
  return binary(function, core::Compare{comparison}, a, b, dtype);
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

Array logical_and(const Array &a, const Array &b) {
  return binary("logical_and", Arithmetic{Opcode::Minimum}, a, b, bool_);
}
Array logical_or(const Array &a, const Array &b) {
  return binary("logical_or", Arithmetic{Opcode::Maximum}, a, b, bool_);
}
Array logical_not(const Array &x) { return x == false; }

Array where(const Array &condition, const Array &x, const Array &y) {
  constexpr std::string_view kName = "where";
  const Spec spec{
      broadcastShapes(kName, condition.shape(), broadcastShapes(kName, x.shape(), y.shape())),
      resultType(x, y)};
  const Array mask = conform(kName, condition, {spec.shape, bool_});
  const Array onTrue = conform(kName, x, spec);
  return bind(core::Select{}, mask, onTrue, conform(kName, y, spec));
}

} // namespace tnp
