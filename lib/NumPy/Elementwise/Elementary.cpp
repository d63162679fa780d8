// The elementary functions, and rounding.
#include "tnp/elementary.h"

#include "Core/Powers.h"
#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

static Array inFloats(Opcode opcode, const Array &x) {
  return unary(opcode, x, atLeastFloat(x.dtype()));
}

static Array inFloats(Opcode opcode, const Array &a, const Array &b) {
  const std::string_view name = core::infoOf(opcode).name;
  return binary(name, Arithmetic{opcode}, a, b,
                {floatType(name, a, b), a.is_weak() && b.is_weak()});
}

static Array rounded(Opcode opcode, const Array &x) {
  return core::isInexact(x.dtype()) ? unary(opcode, x, x.dtype())
                                    : tracing::unshared(tracing::placed(x));
}

Array exp(const Array &x) { return inFloats(Opcode::Exp, x); }
Array exp2(const Array &x) { return inFloats(Opcode::Exp2, x); }
Array expm1(const Array &x) { return inFloats(Opcode::Expm1, x); }
Array log(const Array &x) { return inFloats(Opcode::Log, x); }
Array log2(const Array &x) { return inFloats(Opcode::Log2, x); }
Array log10(const Array &x) { return inFloats(Opcode::Log10, x); }
Array log1p(const Array &x) { return inFloats(Opcode::Log1p, x); }
Array sqrt(const Array &x) { return inFloats(Opcode::Sqrt, x); }
Array cbrt(const Array &x) { return inFloats(Opcode::Cbrt, x); }
Array sin(const Array &x) { return inFloats(Opcode::Sin, x); }
Array cos(const Array &x) { return inFloats(Opcode::Cos, x); }
Array tan(const Array &x) { return inFloats(Opcode::Tan, x); }
Array arcsin(const Array &x) { return inFloats(Opcode::Asin, x); }
Array arccos(const Array &x) { return inFloats(Opcode::Acos, x); }
Array arctan(const Array &x) { return inFloats(Opcode::Atan, x); }
Array sinh(const Array &x) { return inFloats(Opcode::Sinh, x); }
Array cosh(const Array &x) { return inFloats(Opcode::Cosh, x); }
Array tanh(const Array &x) { return inFloats(Opcode::Tanh, x); }
Array arcsinh(const Array &x) { return inFloats(Opcode::Asinh, x); }
Array arccosh(const Array &x) { return inFloats(Opcode::Acosh, x); }
Array arctanh(const Array &x) { return inFloats(Opcode::Atanh, x); }
Array rint(const Array &x) { return inFloats(Opcode::Rint, x); }
Array arctan2(const Array &a, const Array &b) { return inFloats(Opcode::Atan2, a, b); }
Array hypot(const Array &a, const Array &b) { return inFloats(Opcode::Hypot, a, b); }
Array copysign(const Array &a, const Array &b) { return inFloats(Opcode::Copysign, a, b); }
Array floor(const Array &x) { return rounded(Opcode::Floor, x); }
Array ceil(const Array &x) { return rounded(Opcode::Ceil, x); }
Array trunc(const Array &x) { return rounded(Opcode::Trunc, x); }

/// With the exponent as a constant in it, an eager kernel has only the formula for that one.
template <std::size_t Index> static Array powerByConstant(const Array &a) {
  constexpr auto body = [](const Array &x) {
    return binary(Opcode::Power, x, core::kCheapExponents[Index]);
  };
  return composite<body>("power", a.dtype(), a.dtype(), a);
}

Array power(const Array &a, const Array &b) {
  const DType dtype = atLeastInteger(resultType("power", a, b));
  const std::optional<Scalar> exponent = tracing::literalOf(b);
  if (exponent && exponent->as<std::complex<double>>() == 2.0 && dtype == a.dtype())
    return multiply(a, a);
  constexpr auto kByConstant = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{powerByConstant<Index>...};
  }(std::make_index_sequence<core::kCheapExponents.size()>());
  if (exponent && core::isFloat(dtype) && dtype == a.dtype() && !a.is_weak())
    for (std::size_t index = 0; index < kByConstant.size(); ++index)
      if (exponent->as<double>() == core::kCheapExponents[index])
        return kByConstant[index](a);
  if (core::kindOf(dtype) == core::Kind::Signed && !surelyEmpty(a.shape()))
    requireRange(a.shape().is_static() || (exponent && exponent->as<double>() >= 0)
                     ? astype(b, int64)
                     : where(Array(countOf(a)) > 0, astype(b, int64), 0),
                 0, core::highest(int64).as<std::int64_t>(), abi::ErrorKind::Value,
                 "power: an integer cannot have a negative power; cast it to a float");
  return binary(Opcode::Power, a, b, atLeastInteger);
}

} // namespace tnp
