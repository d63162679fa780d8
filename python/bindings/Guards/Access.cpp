// The links that make a new value, such as the tuple of a dict's keys.
#include "Access.h"

#include "PresentCall.h"
#include "Values.h"

namespace tnp::python {

nb::handle interned(const char *text) { return PyUnicode_InternFromString(text); }

nb::object interchangeableArguments() {
  nb::list all;
  const PresentCall::Objects objects = PresentCall::innermost().objects();
  for (const auto &[name, object] : objects.interchangeable)
    all.append(object);
  return all;
}

nb::object unlessFailed(PyObject *result) {
  if (!result && PyErr_Occurred()) {
    if (!PyErr_ExceptionMatches(PyExc_Exception))
      nb::raise_python_error();
    PyErr_Clear();
  }
  return nb::steal(result);
}

static nb::object tupleOfList(PyObject *list) {
  const nb::object owned = unlessFailed(list);
  return owned ? unlessFailed(PyList_AsTuple(list)) : nb::object();
}

/// An `OrderedDict` has an order of its own.
nb::object keysOf(PyObject *dict) {
  return PyODict_Check(dict) ? unlessFailed(PySequence_Tuple(dict))
                             : tupleOfList(PyDict_Keys(dict));
}

nb::object valuesOf(PyObject *dict) { return tupleOfList(PyDict_Values(dict)); }

nb::object itemsOf(nb::handle collection) {
  if (PyList_Check(collection.ptr()))
    return unlessFailed(PyList_AsTuple(collection.ptr()));
  const nb::object flat = isNumPy(collection) ? collection.attr("flat") : nb::borrow(collection);
  return unlessFailed(PySequence_Tuple(flat.ptr()));
}

nb::object lengthOf(PyObject *collection) {
  const Py_ssize_t length = PyDict_Check(collection) ? PyDict_GET_SIZE(collection)
                            : PyList_Check(collection) || PyTuple_Check(collection)
                                ? Py_SIZE(collection)
                                : PyObject_Size(collection);
  return unlessFailed(length < 0 ? nullptr : PyLong_FromSsize_t(length));
}

} // namespace tnp::python
