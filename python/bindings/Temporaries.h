// Tells the temporaries of an expression, such as the sum in `(a + b) * c`, from named arrays.
#pragma once

#include <nanobind/nanobind.h>

namespace tnp::python {

/// The call of a binary operator's slot.
struct SlotCall {
  /// The function of Python's C API that calls this slot, such as `PyNumber_Add`.
  binaryfunc entryPoint;
  const void *returnAddress;
};

/// Whether the interpreter drops `operand` as soon as `call` returns, and nothing else refers to
/// it. It takes a microsecond or two to find out, so ask last.
bool isTemporary(PyObject *operand, const SlotCall &call);

} // namespace tnp::python
