// NumPy's rules for arguments: promotion, broadcasting and axes.
#include "NumPy/Arguments.h"

#include "Core/ExtentScope.h"
#include "Tracing/Traces/Dependences.h"
#include "Tracing/Traces/Rolling.h"

#include <algorithm>

namespace tnp::numpy {

core::WeakDType promoted(std::string_view function, core::WeakDType a, core::WeakDType b) {
  const std::optional<core::WeakDType> result = core::promote(a, b);
  if (!result)
    fail<TypeError>(function, ": ", a.dtype, " and ", b.dtype, " do not promote in the mode \"",
                    core::promotionMode(), "\"; use astype");
  return *result;
}

DType resultType(std::string_view function, const Arrays &arrays) {
  if (arrays.empty())
    fail<ValueError>(function, ": needs at least one array");
  // Promotion is not associative. As in NumPy, each integer meets the floats by itself, and the
  // weak ones go last, so that they meet the dtype of all the others.
  const auto turnOf = [](const Array &x) {
    return x.is_weak() ? 2 : core::isInexact(x.dtype()) ? 0 : 1;
  };
  core::WeakDType type = typeOf(*std::ranges::min_element(arrays, {}, turnOf));
  for (const int turn : {0, 1, 2})
    for (const Array &array : arrays)
      if (turnOf(array) == turn)
        type = promoted(function, type, typeOf(array));
  return type.dtype;
}

bool fits(Scalar value, DType dtype) {
  if (value.dtype() == dtype || !core::isInteger(value.dtype()) || !core::isInteger(dtype))
    return true;
  const Scalar cast = core::convertScalar(value, dtype);
  return cast.dtype() == value.dtype() && cast.as<std::int64_t>() == value.as<std::int64_t>();
}

void checkFits(std::string_view function, Scalar value, DType dtype) {
  if (!fits(value, dtype))
    fail<OverflowError>(function, ": the integer ",
                        value.dtype() == uint64 ? std::to_string(value.as<std::uint64_t>())
                                                : std::to_string(value.as<std::int64_t>()),
                        " is out of bounds for ", dtype);
}

Extent simplerOf(Extent a, Extent b) {
  a = core::simplified(a);
  b = core::simplified(b);
  const auto lateness = [](Extent extent) {
    return extent.is_static() ? 0 : core::isComputed(extent) ? 2 : 1;
  };
  return lateness(b) < lateness(a) ? b : a;
}

Array fitted(const Array &x, const Shape &shape) {
  if (surelyEqual(x.shape(), shape))
    return x;
  return bind(core::StridedSlice{shape, core::repeated(0, x.ndim()), core::repeated(1, x.ndim())},
              x);
}

Array fitted(const Array &x, std::int64_t axis, Extent extent) {
  Shape shape = x.shape();
  shape.set(axis, extent);
  return fitted(x, shape);
}

/// Whether an axis of `extent` repeats its element to meet one of `other`. Only an axis that tnp
/// has opened by itself can be asked, and it is first asked to be equal, which serves more calls.
static bool stretches(Extent extent, Extent other) {
  if (surelyEqual(extent, other))
    return false;
  if (surelyEqual(extent, 1))
    return true;
  if (extent.is_static() || !core::mayBroadcast(extent) || surelyEqual(other, 1))
    return false;
  return !(core::mayBroadcast(other) && extent == other) && extent == 1;
}

/// Whether `extent` is 0 or 1 and `other` may be more, as for `x[:1]` beside `x`. Either its one
/// element repeats, or both are empty.
static bool isThin(Extent extent, Extent other) {
  return !extent.is_static() && surely(isAtMost(extent, 1)) && !surely(isAtMost(other, 1));
}

/// Throws if `extent` has to equal `other` only because a loop is not unrolled. There it would be a
/// number, and stretch where it is 1.
static void refuseIfUnrollingStretches(Extent extent, Extent other) {
  using tracing::Dependence, tracing::Dependences;
  if (!tracing::Rolling::applies() || !core::isComputed(extent) || isThin(extent, other) ||
      surelyEqual(extent, other) || surely(core::isUnequal(extent, 1)))
    return;
  if (std::max(Dependences::of(extent), Dependences::of(other)) < Dependence::data)
    fail<TracerError>("an extent that changes with the loop's index may be 1, and would then "
                      "broadcast to another; give both slices the same bounds");
}

/// What must hold for an axis of `extent` to broadcast to one of `target`.
static core::Condition needOf(Extent extent, Extent target) {
  if (stretches(extent, target))
    return isEqual(0, 0);
  refuseIfUnrollingStretches(extent, target);
  return isThin(extent, target) ? isEqual((1 - extent) * target, 0) : isEqual(extent, target);
}

BroadcastAxis broadcastAxis(Extent a, Extent b) {
  if (stretches(a, b))
    return {b};
  if (stretches(b, a) || surelyEqual(a, b))
    return {a};
  refuseIfUnrollingStretches(a, b);
  refuseIfUnrollingStretches(b, a);
  if (isThin(b, a))
    return {a, needOf(b, a)};
  return {isThin(a, b) ? b : simplerOf(a, b), needOf(a, b)};
}

[[gnu::cold]] static Shape broadcastOpenShapes(std::string_view function, const Shape &a,
                                               const Shape &b) {
  const Shape &shorter = a.size() < b.size() ? a : b;
  Shape shape = a.size() < b.size() ? b : a;
  for (std::size_t axis = shape.size() - shorter.size(); const Extent other : shorter.extents()) {
    const auto [extent, need] = broadcastAxis(shape.extent(axis), other);
    require(need, function, ": shapes do not broadcast: ", a, " and ", b);
    shape.set(axis++, core::simplified(extent));
  }
  return shape;
}

Shape broadcastShapes(std::string_view function, const Shape &a, const Shape &b) {
  if (!a.is_static() || !b.is_static()) [[unlikely]]
    return broadcastOpenShapes(function, a, b);
  const Shape &shorter = a.size() < b.size() ? a : b;
  Shape shape = a.size() < b.size() ? b : a;
  std::int64_t *extent = shape.end() - shorter.size();
  for (const std::int64_t other : shorter) {
    if (*extent != 1 && other != 1 && *extent != other)
      fail<ValueError>(function, ": shapes do not broadcast: ", a, " and ", b);
    *extent = other == 1 ? *extent : other;
    ++extent;
  }
  return shape;
}

void checkBroadcastsTo(std::string_view function, const Shape &from, const Shape &to) {
  const bool isStatic = from.is_static() && to.is_static();
  if (isStatic ? broadcastShapes(function, from, to) != to : from.size() > to.size())
    fail<ValueError>(function, ": cannot broadcast ", from, " to ", to);
  for (std::size_t axis = 0; !isStatic && axis < from.size(); ++axis)
    require(needOf(from.extent(axis), to.extent(to.size() - from.size() + axis)), function,
            ": cannot broadcast ", from, " to ", to);
}

/// `x`, with each extent either 1 or that of `shape`, to which it broadcasts.
[[gnu::cold]] static Array fittedToBroadcast(const Array &x, const Shape &shape) {
  Shape cut = core::takeBack(shape, x.ndim()), padded = cut;
  for (std::size_t axis = 0; axis < cut.size(); ++axis) {
    const Extent own = x.shape().extent(axis), target = cut.extent(axis);
    if (const bool isWhole = stretches(own, target); isWhole || isThin(own, target)) {
      cut.set(axis, isWhole ? 1 : own);
      padded.set(axis, 1);
    }
  }
  if (surelyEqual(cut, padded))
    return fitted(x, cut);
  return bind(core::Pad{padded, core::repeated(0, x.ndim()), core::repeated(1, x.ndim())},
              fitted(x, cut));
}

Array conform(std::string_view function, const Array &x, const Spec &spec) {
  if (surelyEqual(x.spec(), spec))
    return x;
  core::checkSpec(function, spec);
  if (const std::optional<Scalar> literal = tracing::literalOf(x)) {
    checkFits(function, *literal, spec.dtype);
    return tracing::constant(*literal, spec);
  }
  // A number too large for int64 shows as a negative one.
  if (x.is_weak() && x.dtype() == uint64 && core::isInteger(spec.dtype) && spec.dtype != uint64)
    requireRange(bind(core::Bitcast{int64}, x), 0, core::highest(spec.dtype).as<std::int64_t>(),
                 abi::ErrorKind::Overflow,
                 "an integer is out of bounds for " + std::string(name(spec.dtype)));
  if (const auto check = x.is_weak() ? core::overflowCheck(x.dtype(), spec.dtype) : std::nullopt)
    tracing::bindCheck(*check, x);
  Array cast = x.dtype() == spec.dtype ? x : bind(core::Convert{spec.dtype}, x);
  if (!x.shape().is_static() || !spec.shape.is_static()) [[unlikely]]
    cast = fittedToBroadcast(cast, spec.shape);
  if (surelyEqual(cast.shape(), spec.shape))
    return cast;
  const std::int64_t rank = core::rankOf(spec.shape);
  return bind(core::Broadcast{spec.shape, core::range(rank - x.ndim(), rank)}, cast);
}

Shape extentsOf(std::string_view function, const Array &x) {
  const Array integers = integersOf(function, x);
  if (const std::optional<Array> known = tracing::knownValueOf(integers))
    return known->to_vector<std::int64_t>();
  if (x.ndim() == 0)
    return Extent(integers);
  const Array flat = integers.reshape(x.size());
  Shape extents;
  for (std::int64_t i = 0; i < flat.size(); ++i)
    extents.push_back(Extent(flat(i)));
  return extents;
}

std::int64_t normalizeAxis(std::string_view function, std::int64_t axis, std::int64_t rank) {
  if (axis < -rank || axis >= rank)
    fail<AxisError>(function, ": axis ", axis, " is out of range for ", rank, " axes");
  return axis < 0 ? axis + rank : axis;
}

Dims normalizeAxes(std::string_view function, const Axes &axes, std::int64_t rank) {
  const std::optional<Shape> &given = Access::list(axes);
  if (!given)
    return core::range(0, rank);
  Dims normal;
  for (const std::int64_t axis : *given) {
    if (core::contains(normal, normalizeAxis(function, axis, rank)))
      fail<ValueError>(function, ": an axis is repeated in ", *given);
    normal.push_back(normalizeAxis(function, axis, rank));
  }
  return normal;
}

std::size_t pickOption(std::string_view function, std::string_view what, std::string_view given,
                       std::span<const std::string_view> names) {
  if (const auto found = std::ranges::find(names, given); found != names.end())
    return found - names.begin();
  std::string list;
  for (const std::string_view name : names)
    list += (list.empty() ? "" : ", ") + std::string(name);
  fail<ValueError>(function, ": ", what, " must be one of ", list, "; got \"", given, '"');
}

} // namespace tnp::numpy
