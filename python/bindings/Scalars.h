// The shortcuts of `tnp.ndarray` for single elements, which make no `Array`. Each gives nothing if
// it does not apply, and the caller then goes the general way.
#pragma once

#include "NDArray.h"

#include <bit>

namespace tnp::python {

using detail::Unboxed;

/// For one of NumPy's scalars, or a complex number of Python's.
bool unboxOther(nb::handle object, Unboxed &result);

/// The value of a number, or of an ndarray of no axes: where it is kept, or in `room`. Like
/// `load_element`, it needs `is_unobserved()`.
[[gnu::always_inline]] inline const Unboxed *unboxed(nb::handle object, Unboxed &room) {
  if (const NDArray *array = arrayIn(object))
    return array->element(room);
  if (PyFloat_CheckExact(object.ptr())) {
    room = {{std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(object.ptr()))}, float64, true};
    return &room;
  }
  if (PyLong_CheckExact(object.ptr()) || PyBool_Check(object.ptr())) {
    int overflow = 0;
    room = {{static_cast<std::uint64_t>(PyLong_AsLongLongAndOverflow(object.ptr(), &overflow))},
            PyBool_Check(object.ptr()) ? bool_ : int64,
            true};
    return overflow == 0 ? &room : nullptr;
  }
  return unboxOther(object, room) ? &room : nullptr;
}

inline bool isInteger(DType dtype) { return dtype >= int8 && dtype <= uint64; }

/// For an integer of any kind, if an int64 holds it and no trace needs to see it being read.
[[gnu::always_inline]] inline bool readInteger(nb::handle object, std::int64_t &value) {
  if (PyLong_CheckExact(object.ptr())) {
    int overflow = 0;
    value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    return overflow == 0;
  }
  Unboxed room;
  const Unboxed *x = detail::is_unobserved() ? unboxed(object, room) : nullptr;
  if (!x || !isInteger(x->dtype))
    return false;
  value = static_cast<std::int64_t>(x->words[0]);
  return value >= 0 || x->dtype != uint64;
}

/// The Python number of `array`, if it has no axes, and reading it concerns no trace or tape.
nb::object numberOf(const NDArray &array);

/// `bool(array)`, in the same cases.
inline std::optional<bool> truthOfScalar(const NDArray &array) {
  Unboxed room, truth;
  const Unboxed *x = detail::is_unobserved() ? array.element(room) : nullptr;
  if (x && x->dtype != bool_ && !isInteger(x->dtype))
    x = detail::compare(detail::Relation::not_equal, *x, {{}, x->dtype, /*weak=*/true}, truth)
            ? &truth
            : nullptr;
  return x ? std::optional(x->words[0] != 0) : std::nullopt;
}

/// A new scalar, if `fill` succeeds. That writes straight into the object, since copying a value
/// that was just stored in parts stalls the CPU.
[[gnu::always_inline]] inline nb::object newScalar(const auto &fill) {
  nb::object made = emplace(NDArray::kUnboxed);
  if (!fill(ArrayObjects::payloadOf(made)->unboxedValue()))
    made.reset();
  return made;
}

/// `compute(a, b, result)` of two scalars, at least one of which is no number of Python's.
[[gnu::always_inline]] inline nb::object onScalars(nb::handle left, nb::handle right,
                                                   const auto &compute) {
  std::array<Unboxed, 2> room;
  const Unboxed *a = detail::is_unobserved() ? unboxed(left, room[0]) : nullptr;
  const Unboxed *b = a ? unboxed(right, room[1]) : nullptr;
  if (!b)
    return {};
  return newScalar([&](Unboxed &result) { return compute(*a, *b, result); });
}

[[gnu::always_inline]] inline nb::object applyToScalars(detail::Operator op, nb::handle left,
                                                        nb::handle right) {
  return onScalars(left, right, [op](const Unboxed &a, const Unboxed &b, Unboxed &result) {
    return detail::apply(op, a, b, result);
  });
}

[[gnu::always_inline]] inline nb::object compareScalars(detail::Relation relation, nb::handle left,
                                                        nb::handle right) {
  return onScalars(left, right, [relation](const Unboxed &a, const Unboxed &b, Unboxed &result) {
    return detail::compare(relation, a, b, result);
  });
}

inline nb::object applyToScalar(detail::Operator op, nb::handle operand) {
  Unboxed room;
  const Unboxed *x = detail::is_unobserved() ? unboxed(operand, room) : nullptr;
  if (!x)
    return {};
  return newScalar([&](Unboxed &result) { return detail::apply(op, *x, result); });
}

/// `array[key]` and `array[key] = value`, for a `key` that has an integer for each axis.
nb::object getElement(const NDArray &array, nb::handle key);
nb::object getElement(const NDArray &array, detail::Position position);
bool setElement(const NDArray &array, nb::handle key, nb::handle value);

/// `asarray` of a flat list or tuple of scalars.
std::optional<Array> vectorOfScalars(nb::handle items, std::optional<DType> dtype);

} // namespace tnp::python
