// Sums and products in terms of those on float32 and float64, which alone have tuned kernels.
#pragma once

#include "Core/Primitives.h"

#include <optional>

namespace tnp::core {

/// What `primitive` gives for `operands`, by way of `apply(primitive, operands...)`; or nothing if
/// it needs no such help. `dtype` is that of its result.
template <class Value>
std::optional<Value> decompose(const Primitive &primitive, DType dtype, const Value &x,
                               const Value &y, const auto &apply) {
  if (!isHalf(dtype) && !isComplex(dtype))
    return std::nullopt;
  const auto wide = [&](const Value &value) { return apply(Convert{float32}, value); };
  const auto part = [&](const Value &z, bool imaginary) { return apply(Part{imaginary}, z); };
  if (const auto *reduce = std::get_if<Reduce>(&primitive)) {
    if (isHalf(dtype))
      return apply(Convert{dtype}, apply(Reduce{reduce->combiner, reduce->axes, float32}, x));
    if (reduce->combiner != Combiner::Sum)
      return std::nullopt;
    const Value terms = apply(Convert{dtype}, x);
    const Reduce sum{Combiner::Sum, reduce->axes, realOf(dtype)};
    const Value real = apply(sum, part(terms, false));
    return apply(MakeComplex{}, real, apply(sum, part(terms, true)));
  }
  if (std::holds_alternative<Cumulative>(primitive) && isHalf(dtype))
    return apply(Convert{dtype}, apply(primitive, wide(x)));
  if (!std::holds_alternative<DotGeneral>(primitive))
    return std::nullopt;
  if (isHalf(dtype))
    return apply(Convert{dtype}, apply(primitive, wide(x), wide(y)));
  const auto product = [&](bool left, bool right) {
    return apply(primitive, part(x, left), part(y, right));
  };
  const Value real =
      apply(Arithmetic{Opcode::Subtract}, product(false, false), product(true, true));
  return apply(MakeComplex{}, real,
               apply(Arithmetic{Opcode::Add}, product(false, true), product(true, false)));
}

} // namespace tnp::core
