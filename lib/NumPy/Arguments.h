// NumPy's rules for arguments: promotion, broadcasting and axes.
// `function` is always the public function, which an error names.
#pragma once

#include "Core/Text.h"
#include "Trace/Bind.h"
#include "tnp/index.h"

#include <string_view>

namespace tnp::numpy {
using core::Dims;
using core::fail;
using trace::Arrays;
using trace::bind;
using trace::bindAll;

/// The dtype of `a + b`. A weak operand decides it only if it is of a higher kind.
DType resultType(const Array &a, const Array &b);

/// Whether `dtype` can hold `value`, if both are integers.
bool fits(Scalar value, DType dtype);
/// Throws unless it can.
void checkFits(std::string_view function, Scalar value, DType dtype);

Shape broadcastShapes(std::string_view function, const Shape &a, const Shape &b);
void checkBroadcastsTo(std::string_view function, const Shape &from, const Shape &to);

/// `x` as an array of `spec`, whose shape it must broadcast to. Never weak, unless `x` is
/// returned as it is.
Array conform(std::string_view function, const Array &x, const Spec &spec);

/// Raises `error` unless each element of the int64 `x` is in the range, when `x` is computed.
inline void requireRange(const Array &x, std::int64_t lowest, std::int64_t highest,
                         abi::ErrorKind error, std::string message) {
  trace::bindCheck({lowest, highest, error, std::move(message)}, x);
}

/// `x` as int64. Throws an `E` unless it holds integers.
template <class E = TypeError> Array integersOf(std::string_view function, const Array &x) {
  if (!core::isInteger(x.dtype()))
    fail<E>(function, ": needs integers, got ", x.dtype());
  return x.dtype() == int64 ? x : bind(core::Convert{int64}, x);
}

/// `axis` counted from the front.
std::int64_t normalizeAxis(std::string_view function, std::int64_t axis, std::int64_t rank);
/// In the order given; all of them, in order, if none are.
Dims normalizeAxes(std::string_view function, const Axes &axes, std::int64_t rank);

} // namespace tnp::numpy
