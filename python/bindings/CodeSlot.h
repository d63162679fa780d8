// Data that is attached to Python's code objects.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

// Python 3.12 renamed the functions that attach data to a code object.
#if PY_VERSION_HEX < 0x030C0000
#define PyUnstable_Eval_RequestCodeExtraIndex _PyEval_RequestCodeExtraIndex
#define PyUnstable_Code_GetExtra _PyCode_GetExtra
#define PyUnstable_Code_SetExtra _PyCode_SetExtra
#endif

namespace tnp::python {

/// A place for one `T` in every code object, which is freed along with that.
template <class T> class CodeSlot {
public:
  CodeSlot()
      : index(PyUnstable_Eval_RequestCodeExtraIndex(
            [](void *data) { delete static_cast<T *>(data); })) {
    if (index < 0)
      throw nanobind::import_error(
          "tnp: needs a slot in code objects, but other modules have taken all");
  }

  const T *find(nanobind::handle code) const {
    void *data = nullptr;
    PyUnstable_Code_GetExtra(code.ptr(), index, &data);
    return static_cast<const T *>(data);
  }

  /// Attaches `data`, unless another thread has been quicker. Gives what is attached.
  const T &keep(nanobind::handle code, std::unique_ptr<T> data) const {
    if (const T *known = find(code))
      return *known;
    if (PyUnstable_Code_SetExtra(code.ptr(), index, data.get()) != 0)
      throw std::bad_alloc();
    return *data.release();
  }

private:
  Py_ssize_t index;
};

} // namespace tnp::python
