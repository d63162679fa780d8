// What the special functions share, and what the distributions take from them.
#pragma once

#include "NumPy/Library.h"
#include "Tracing/Recorders/Recorder.h"

namespace tnp::special {

using namespace numpy;

/// `Body` of a real `x`, computed in float64, as one eager kernel.
template <auto Body> Array inFloat64(std::string_view function, const Array &x) {
  constexpr auto body = [](const Array &a) { return astype(Body(astype(a, float64)), a.dtype()); };
  const core::NumPyPromotion promotion;
  const DType dtype = requireReal(function, orFloat64(x.dtype()));
  return composite<body>(function, dtype, dtype, x);
}

/// `Value` of the operands, with a derivative that is better than that of its formula. `Tangent`
/// takes the operands, their tangents and the result.
template <auto Value, auto Tangent, std::same_as<Array>... Each>
Array withTangent(const Each &...operands) {
  if (!tracing::Recorder::anyRecording())
    return Value(operands...);
  const auto rule = [](const std::tuple<Each...> &primals, const std::tuple<Each...> &tangents) {
    const core::NumPyPromotion promotion;
    const Array y = std::apply(withTangent<Value, Tangent, Each...>, primals);
    const Array tangent = std::apply(Tangent, std::tuple_cat(primals, tangents, std::tie(y)));
    return std::pair(y, asarray(tangent, y.dtype()));
  };
  static const auto kWithRule = custom_jvp(Value, rule);
  return kWithRule(operands...);
}

/// The same for the `composite` of two operands whose formula is `Body`.
template <auto Body, auto Tangent>
Array compositeWithTangent(std::string_view function, DType dtype, const Array &a, const Array &b) {
  constexpr auto value = [](const Array &x, const Array &y) {
    return composite<Body>("composite", x.dtype(), x.dtype(), x, y);
  };
  const Spec spec{broadcastOperands(function, std::array{&a, &b}), dtype};
  const Array x = conform(function, a, spec), y = conform(function, b, spec);
  return asOneOperation(function, [&] { return withTangent<value, Tangent>(x, y); });
}

/// The elementwise `Value`, whose derivative is `Slope` of the operand and the result.
template <auto Value, auto Slope> Array withSlope(std::string_view function, const Array &x) {
  constexpr auto tangent = [](const Array &a, const Array &d, const Array &y) {
    return d * Slope(a, y);
  };
  return asOneOperation(function, [&] { return withTangent<Value, tangent>(asInexact(x)); });
}

/// Sums `terms` to the shape of `kept`, which is that of a reduction with `keepdims`.
inline Array sumLike(const Array &kept, const Array &terms) {
  Dims axes;
  for (std::int64_t axis = 0; axis < kept.ndim(); ++axis)
    if (surelyEqual(kept.extent(axis), 1))
      axes.push_back(axis);
  return sum(terms, Axes(axes), {.keepdims = true});
}

/// `gammaln` of float64, as plain primitives for the body of a composite.
Array logGamma(const Array &x);

} // namespace tnp::special
