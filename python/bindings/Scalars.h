// The shortcuts of `tnp.ndarray` for single elements, which make no `Array`. Each gives nothing if
// it does not apply, and the caller then goes the general way.
#pragma once

#include "NDArray.h"

#include <bit>

namespace tnp::python {

using detail::Unboxed;

/// For one of NumPy's scalars, or a complex number of Python's.
bool unboxOther(nb::handle object, Unboxed &result);

/// The value of a number, or of an ndarray of no axes: where it is kept, or in `room`.
inline const Unboxed *unboxed(nb::handle object, Unboxed &room) {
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

/// The value of an integer of any kind, if an int64 holds it and no trace needs to see it.
std::optional<std::int64_t> knownInteger(nb::handle object);

/// The Python number of `array`, if it has no axes, and reading it concerns no trace or tape.
nb::object numberOf(const NDArray &array);
std::optional<bool> truthOfScalar(const NDArray &array);

nb::object applyToScalars(detail::Operator op, nb::handle left, nb::handle right);
nb::object applyToScalar(detail::Operator op, nb::handle operand);
/// `comparison` is one of `Py_LT` to `Py_GE`.
nb::object compareScalars(nb::handle left, nb::handle right, int comparison);

/// `array[key]` and `array[key] = value`, for a `key` that has an integer for each axis.
nb::object getElement(const NDArray &array, nb::handle key);
nb::object getElement(const NDArray &array, detail::Position position);
bool setElement(const NDArray &array, nb::handle key, nb::handle value);

/// `asarray` of a flat list or tuple of scalars.
std::optional<Array> vectorOfScalars(nb::handle items, std::optional<DType> dtype);

} // namespace tnp::python
