// Leaves arithmetic to the classes that wrap NumPy's arrays, as those of pandas and xarray do.
#pragma once

#include "Bindings.h"

#include <span>

namespace tnp::python {

/// Whether `object`, which has no buffer, takes over NumPy's ufuncs.
bool overridesUfuncs(nb::handle object);
/// Whether `object` is a tnp array that a trace or a tape records.
bool isRecorded(nb::handle object);

/// Whether one of `operands` is to compute the result, which then keeps its labels. It computes
/// with NumPy, so it gets no operand that is recorded. Each operation asks this, so arrays and
/// Python's numbers are ruled out without a call.
inline bool belongsToWrapper(std::span<PyObject *const> operands) {
  const auto isWrapper = [](PyObject *object) {
    const PyBufferProcs *buffer = Py_TYPE(object)->tp_as_buffer;
    return !(buffer && buffer->bf_getbuffer) && !PyFloat_CheckExact(object) &&
           !PyLong_Check(object) && overridesUfuncs(object);
  };
  return std::ranges::any_of(operands, isWrapper) && std::ranges::none_of(operands, isRecorded);
}

} // namespace tnp::python
