// Follows one link of a path.
#include "Access.h"

#include "PresentCall.h"
#include "Values.h"

namespace tnp::python {

nb::handle interned(const char *text) { return PyUnicode_InternFromString(text); }

Reference::Reference(nb::handle object)
    : address(object), isWeak(PyType_SUPPORTS_WEAKREFS(Py_TYPE(object.ptr()))) {
  holder = isWeak ? nb::weakref(object) : nb::borrow(object);
}

static nb::object referentOf(nb::handle weak) {
#if PY_VERSION_HEX < 0x030D0000
  PyObject *const object = PyWeakref_GET_OBJECT(weak.ptr());
  return object == Py_None ? nb::object() : nb::borrow(object);
#else
  PyObject *object = nullptr;
  PyWeakref_GetRef(weak.ptr(), &object);
  return nb::steal(object);
#endif
}

nb::object Reference::get() const { return isWeak ? referentOf(holder) : holder; }

static nb::object interchangeableArguments() {
  nb::list all;
  const PresentCall::Objects objects = PresentCall::innermost().objects();
  for (const auto &[name, object] : objects.interchangeable)
    all.append(object);
  return all;
}

/// Takes over the result of a function of Python's. An error means that there is no such value.
static nb::object unlessFailed(PyObject *result) {
  if (!result && PyErr_Occurred()) {
    if (!PyErr_ExceptionMatches(PyExc_Exception))
      nb::raise_python_error();
    PyErr_Clear();
  }
  return nb::steal(result);
}

static nb::object itemAt(nb::handle sequence, Py_ssize_t index) {
  PyObject *const items = sequence.ptr();
  if (!PyList_Check(items) && !PyTuple_Check(items))
    return {};
  const Py_ssize_t size = PySequence_Fast_GET_SIZE(items);
  const Py_ssize_t position = index < 0 ? index + size : index;
  return position >= 0 && position < size ? nb::borrow(PySequence_Fast_GET_ITEM(items, position))
                                          : nb::object();
}

static nb::object tupleOfList(PyObject *list) {
  const nb::object owned = unlessFailed(list);
  return owned ? unlessFailed(PyList_AsTuple(list)) : nb::object();
}

/// An `OrderedDict` has an order of its own.
static nb::object keysOf(PyObject *dict) {
  return PyODict_Check(dict) ? unlessFailed(PySequence_Tuple(dict))
                             : tupleOfList(PyDict_Keys(dict));
}

static nb::object itemsOf(nb::handle collection) {
  if (PyList_Check(collection.ptr()))
    return unlessFailed(PyList_AsTuple(collection.ptr()));
  const nb::object flat = isNumPy(collection) ? collection.attr("flat") : nb::borrow(collection);
  return unlessFailed(PySequence_Tuple(flat.ptr()));
}

static nb::object lengthOf(PyObject *collection) {
  const Py_ssize_t length = PyDict_Check(collection) ? PyDict_GET_SIZE(collection)
                            : PyList_Check(collection) || PyTuple_Check(collection)
                                ? Py_SIZE(collection)
                                : PyObject_Size(collection);
  return unlessFailed(length < 0 ? nullptr : PyLong_FromSsize_t(length));
}

static nb::object namespaceOf(PyObject *object) {
  static const nb::handle kDict = interned("__dict__");
  if (PyModule_Check(object))
    return nb::borrow(PyModule_GetDict(object));
  // A `threading.local` has one for each thread, which it gives only when it is asked by name.
  return unlessFailed(isThreadLocal(object) ? PyObject_GetAttr(object, kDict.ptr())
                                            : PyObject_GenericGetDict(object, nullptr));
}

nb::object Access::from(nb::handle owner) const {
  PyObject *const object = owner.ptr();
  auto *const type = reinterpret_cast<PyTypeObject *>(object);
  switch (kind) {
  case Kind::Root:
    return root.get();
  case Kind::Arguments:
    return interchangeableArguments();
  case Kind::Attribute:
    return unlessFailed(PyObject_GenericGetAttr(object, key.ptr()));
  case Kind::Method:
    return unlessFailed(PyObject_CallMethodNoArgs(object, key.ptr()));
  case Kind::Namespace:
    return namespaceOf(object);
  case Kind::Type:
    return nb::borrow(owner.type());
  case Kind::Base:
    return itemAt(type->tp_bases, index);
  case Kind::ClassAttribute:
    return nb::borrow(_PyType_Lookup(type, key.ptr()));
  case Kind::Item:
    return nb::borrow(PyDict_GetItem(object, key.ptr()));
  case Kind::Keys:
    return keysOf(object);
  case Kind::Values:
    return tupleOfList(PyDict_Values(object));
  case Kind::Index:
    return itemAt(owner, index);
  case Kind::Items:
    return itemsOf(owner);
  case Kind::Length:
    return lengthOf(object);
  case Kind::Code:
    return nb::borrow(PyFunction_GET_CODE(object));
  case Kind::Globals:
    return nb::borrow(PyFunction_GET_GLOBALS(object));
  case Kind::Cell:
    return itemAt(PyFunction_GET_CLOSURE(object), index);
  case Kind::Defaults:
    return nb::borrow(PyFunction_GET_DEFAULTS(object));
  case Kind::KeywordDefaults:
    return nb::borrow(PyFunction_GET_KW_DEFAULTS(object));
  case Kind::Contents:
    return nb::borrow(PyCell_GET(object));
  case Kind::Referent:
    return referentOf(owner);
  }
  return {};
}

} // namespace tnp::python
