// A count of one reference is not enough. C code may pass an object whose only reference it keeps:
// a proxy its target, an object array its element, or `operator.add(*pair)` the items of `pair`.
// The reference is the value stack's only if the interpreter itself applies the operator.
#include "Temporaries.h"

#include <opcode.h>
#include <unwind.h>

#include <array>

namespace tnp::python {
namespace nb = nanobind;

#if PY_VERSION_HEX >= 0x030E0000

// From here on the value stack borrows references, and Python answers the question itself.
bool isTemporary(PyObject *operand, const SlotCall &) {
  return PyUnstable_Object_IsUniqueReferencedTemporary(operand) != 0;
}

#else

static bool runsBinaryOperator() {
  PyFrameObject *frame = PyEval_GetFrame();
  if (!frame)
    return false;
  const nb::object code = nb::steal(reinterpret_cast<PyObject *>(PyFrame_GetCode(frame)));
  const nb::object instructions =
      nb::steal(PyCode_GetCode(reinterpret_cast<PyCodeObject *>(code.ptr())));
  if (!instructions)
    nb::raise_python_error();
  const int offset = PyFrame_GetLasti(frame);
  return offset >= 0 && PyBytes_AS_STRING(instructions.ptr())[offset] == BINARY_OP;
}

/// Whether the native stack is: the interpreter, the entry point, at most one helper of that, and
/// then the slot.
static bool isCalledByInterpreter(const SlotCall &call) {
  struct Callers {
    _Unwind_Ptr firstReturn;
    /// Where each function starts, innermost first.
    std::array<_Unwind_Ptr, 3> starts = {};
    std::size_t count = 0;
  } callers{reinterpret_cast<_Unwind_Ptr>(call.returnAddress)};
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *state) {
        auto &[firstReturn, starts, count] = *static_cast<Callers *>(state);
        if (count > 0 || _Unwind_GetIP(frame) == firstReturn)
          starts[count++] = _Unwind_GetRegionStart(frame);
        return count < starts.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &callers);
  const auto entryPoint = reinterpret_cast<_Unwind_Ptr>(call.entryPoint);
  const std::size_t entry = callers.starts[0] == entryPoint ? 0 : 1;
  return callers.starts[entry] == entryPoint &&
         callers.starts[entry + 1] == reinterpret_cast<_Unwind_Ptr>(_PyEval_EvalFrameDefault);
}

bool isTemporary(PyObject *operand, const SlotCall &call) {
  return Py_REFCNT(operand) == 1 && runsBinaryOperator() && isCalledByInterpreter(call);
}

#endif

} // namespace tnp::python
