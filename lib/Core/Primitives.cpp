// The primitives' names, and what follows from their parameters.
#include "Core/Primitives.h"

namespace tnp::core {

Scalar identityOf(Combiner combiner, DType dtype) {
  if (combiner == Combiner::Max)
    return lowest(dtype);
  if (combiner == Combiner::Min)
    return highest(dtype);
  return convertScalar(combiner == Combiner::Prod ? 1 : 0, dtype);
}

bool admits(Domain domain, DType dtype) {
  switch (domain) {
  case Domain::Any:
    return true;
  case Domain::Numbers:
    return dtype != bool_;
  case Domain::Reals:
    return isInteger(dtype) || isFloat(dtype);
  case Domain::Inexact:
    return isInexact(dtype);
  case Domain::Floats:
    return isFloat(dtype);
  case Domain::Integers:
    return isInteger(dtype);
  case Domain::Bits:
    return isInteger(dtype) || dtype == bool_;
  case Domain::Int64:
    break;
  }
  return dtype == int64;
}

std::string_view nameOf(const Primitive &primitive) {
  return std::visit([](const auto &p) { return nameOf(p); }, primitive);
}

} // namespace tnp::core
