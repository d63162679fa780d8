// How a guard remembers an object without keeping it alive.
#pragma once

#include "../Casters.h"

namespace tnp::python {

/// What a weak reference or a proxy refers to, or null if that has died.
inline nb::object referentOf(nb::handle weak) {
#if PY_VERSION_HEX < 0x030D0000
  PyObject *const object = PyWeakref_GET_OBJECT(weak.ptr());
  return object == Py_None ? nb::object() : nb::borrow(object);
#else
  PyObject *object = nullptr;
  PyWeakref_GetRef(weak.ptr(), &object);
  return nb::steal(object);
#endif
}

/// It is weak, unless the object allows no such reference, or is a class that never dies.
class Reference {
public:
  Reference() = default;
  explicit Reference(nb::handle object)
      : address(object),
        isWeak(PyType_SUPPORTS_WEAKREFS(Py_TYPE(object.ptr())) && !isStatic(object)) {
    holder = isWeak ? nb::weakref(object) : nb::borrow(object);
  }

  /// Null once the object has died.
  nb::object get() const { return isWeak ? referentOf(holder) : holder; }
  bool is(nb::handle object) const { return object.is(address) && (!isWeak || referentOf(holder)); }
  /// Null if it is strong.
  nb::handle weak() const { return isWeak ? holder.ptr() : nullptr; }

private:
  static bool isStatic(nb::handle object) {
    return PyType_Check(object.ptr()) &&
           !PyType_HasFeature(reinterpret_cast<PyTypeObject *>(object.ptr()), Py_TPFLAGS_HEAPTYPE);
  }

  nb::object holder;
  nb::handle address;
  bool isWeak = false;
};

} // namespace tnp::python
