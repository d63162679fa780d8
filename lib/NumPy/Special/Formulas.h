// What the special functions share, and what the distributions take from them.
#pragma once

#include "NumPy/Library.h"

namespace tnp::special {

using namespace numpy;

/// `Body` of a real `x`, computed in float64, as one eager kernel.
template <auto Body> Array inFloat64(std::string_view function, const Array &x) {
  constexpr auto body = [](const Array &a) { return astype(Body(astype(a, float64)), a.dtype()); };
  const core::NumPyPromotion promotion;
  const DType dtype = requireReal(function, orFloat64(x.dtype()));
  return composite<body>(function, dtype, dtype, x);
}

/// The elementwise `Value`, whose derivative is `Slope` of the operand and the result.
template <auto Value, auto Slope> Array withSlope(const Array &x) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const Array y = withSlope<Value, Slope>(std::get<0>(primals));
    return std::pair(y, std::get<0>(tangents) * Slope(std::get<0>(primals), y));
  };
  static const auto kWithRule = custom_jvp(Value, rule);
  return kWithRule(asInexact(x));
}

/// `gammaln` of float64, as plain primitives for the body of a composite.
Array logGamma(const Array &x);

} // namespace tnp::special
