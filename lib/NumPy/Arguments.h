// NumPy's rules for arguments: promotion, broadcasting and axes.
// `function` is always the public function, which an error names.
#pragma once

#include "Core/Promotion.h"
#include "Core/Text.h"
#include "Tracing/Bind/Bind.h"
#include "tnp/index.h"

#include <string_view>

namespace tnp::numpy {
using arrays::Arrays;
using core::Dims;
using core::fail;
using core::isAtMost;
using core::isBelow;
using core::isEqual;
using core::isUnequal;
using core::require;
using core::surely;
using core::surelyEmpty;
using core::surelyEqual;
using detail::Access;
using tracing::asOneOperation;
using tracing::bind;
using tracing::bindAll;

/// The dtype of `a + b`, and whether that is weak. Throws a TypeError if the mode refuses the pair.
core::WeakDType promoted(std::string_view function, core::WeakDType a, core::WeakDType b);
inline core::WeakDType typeOf(const Array &x) { return {x.dtype(), x.is_weak()}; }

inline DType resultType(std::string_view function, const Array &a, const Array &b) {
  return a.dtype() == b.dtype() && !a.is_weak() ? a.dtype()
                                                : promoted(function, typeOf(a), typeOf(b)).dtype;
}

/// The same for one or more arrays.
DType resultType(std::string_view function, const Arrays &arrays);

/// NumPy computes on bools as on its narrowest integers, and on those as on its narrowest floats.
inline DType atLeastInteger(DType dtype) { return dtype == bool_ ? int8 : dtype; }
inline DType atLeastFloat(DType dtype) {
  return core::isInexact(dtype) ? dtype : promote_types(dtype, float16);
}
/// What a true division gives.
inline DType orFloat64(DType dtype) { return core::isInexact(dtype) ? dtype : float64; }

/// Whether `dtype` can hold `value`, if both are integers.
bool fits(Scalar value, DType dtype);
/// Throws unless it can.
void checkFits(std::string_view function, Scalar value, DType dtype);

/// Of two extents that are required to be equal, the one that is known sooner.
Extent simplerOf(Extent a, Extent b);

/// The extent that `a` and `b` both are. Unless they are equal, raises an `E` made of `parts`, now
/// or when they are known. Pass each array that has either through `fitted`.
template <class E = ValueError, class... Parts>
Extent agreed(Extent a, Extent b, const Parts &...parts) {
  if (core::areIdentical(a, b))
    return a;
  require<E>(isEqual(a, b), parts...);
  return simplerOf(a, b);
}

/// The same for two shapes.
template <class E = ValueError, class... Parts>
Shape agreedShape(Shape a, const Shape &b, const Parts &...parts) {
  if (a.size() != b.size())
    fail<E>(parts...);
  for (std::size_t axis = 0; axis < a.size(); ++axis)
    a.set(axis, agreed<E>(a.extent(axis), b.extent(axis), parts...));
  return a;
}

/// `x` with `shape`, to which its own has been required to be equal. A check at run time proves
/// nothing to the type rules, so where they could tell the two apart, this is a slice of it all.
Array fitted(const Array &x, const Shape &shape);
/// The same for one axis.
Array fitted(const Array &x, std::int64_t axis, Extent extent);

/// Whether broadcasting takes it for 1. It asks only about an axis that tnp has opened by itself.
inline bool isOne(Extent extent) {
  return surelyEqual(extent, 1) ||
         (!extent.is_static() && core::mayBroadcast(extent) && extent == 1);
}

/// What two extents broadcast to, if `need` holds.
struct BroadcastAxis {
  Extent extent;
  core::Condition need = isEqual(0, 0);
};
BroadcastAxis broadcastAxis(Extent a, Extent b);
Shape broadcastShapes(std::string_view function, const Shape &a, const Shape &b);
void checkBroadcastsTo(std::string_view function, const Shape &from, const Shape &to);

/// `x` as an array of `spec`, whose shape one of the two above has found it to broadcast to. Never
/// weak, unless `x` is returned as it is.
Array conform(std::string_view function, const Array &x, const Spec &spec);

/// Raises `error` unless each element of the int64 `x` is in the range, when `x` is computed.
inline void requireRange(const Array &x, Extent lowest, Extent highest, abi::ErrorKind error,
                         std::string message) {
  tracing::bindCheck({lowest, highest, error, std::move(message)}, x);
}
/// The same with a text that shows extents: `core::Message::of("... for ", n, " elements")`.
inline void requireRange(const Array &x, Extent lowest, Extent highest, abi::ErrorKind error,
                         core::Message message) {
  tracing::bindCheck({lowest, highest, error, std::move(message.format), std::move(message.shown)},
                     x);
}

/// The elements of the integers `x` in row-major order, each as `Extent(element)`.
Shape extentsOf(std::string_view function, const Array &x);

/// `x` as int64. Throws an `E` unless it holds integers.
template <class E = TypeError> Array integersOf(std::string_view function, const Array &x) {
  if (!core::isInteger(x.dtype()))
    fail<E>(function, ": needs integers, got ", x.dtype());
  if (x.dtype() ==
      uint64) // What would turn negative is as far out of any range as the largest int64.
    return bind(core::Convert{int64}, bind(core::Arithmetic{core::Opcode::Minimum}, x,
                                           tracing::constant(core::highest(int64), x.spec())));
  return x.dtype() == int64 ? x : bind(core::Convert{int64}, x);
}

/// `axis` counted from the front.
std::int64_t normalizeAxis(std::string_view function, std::int64_t axis, std::int64_t rank);
/// In the order given; all of them, in order, if none are.
Dims normalizeAxes(std::string_view function, const Axes &axes, std::int64_t rank);

/// The position of `given` among `names`. Throws a ValueError that lists them if it is none.
std::size_t pickOption(std::string_view function, std::string_view what, std::string_view given,
                       std::span<const std::string_view> names);
inline std::size_t pickOption(std::string_view function, std::string_view what,
                              std::string_view given,
                              std::initializer_list<std::string_view> names) {
  return pickOption(function, what, given, std::span(names));
}

} // namespace tnp::numpy
