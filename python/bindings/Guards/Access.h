// One link of the path from a function to something that it reads.
#pragma once

#include "Reference.h"

namespace tnp::python {

/// How to get one value from another, its owner. No property or other hook of the user's runs.
struct Access {
  enum class Kind : std::uint8_t {
    /// `root`, which has no owner and is called `key`.
    Root,
    /// The interchangeable objects of the present call, as a list. They have no owner.
    Arguments,
    /// The slot `key`, or that attribute of a library's object.
    Attribute,
    /// The result of the method `key` of a library's object.
    Method,
    /// The `__dict__`.
    Namespace,
    /// That of a `threading.local`, for this thread.
    ThreadNamespace,
    Type,
    /// Of a class.
    /// @{
    Base,
    ClassAttribute,
    /// @}
    /// Of a dict.
    /// @{
    Item,
    Keys,
    Values,
    /// @}
    /// Of a list or a tuple. If there is a `key`, the item is called so.
    Index,
    /// The items of any collection, as a tuple.
    Items,
    Length,
    /// Of a function. A cell is called `key`.
    /// @{
    Code,
    Globals,
    Cell,
    Defaults,
    KeywordDefaults,
    /// @}
    /// Of a cell.
    Contents,
    /// Of a weak reference or proxy.
    Referent,
  };

  /// Null if `owner` has no such value.
  nb::object from(nb::handle owner) const;

  Kind kind;
  nb::object key = {};
  Py_ssize_t index = 0;
  Reference root = {};
};

/// Null unless `sequence` is a list or a tuple that has such an item.
inline nb::object itemAt(nb::handle sequence, Py_ssize_t index) {
  PyObject *const items = sequence.ptr();
  if (!PyList_Check(items) && !PyTuple_Check(items))
    return {};
  const Py_ssize_t size = PySequence_Fast_GET_SIZE(items);
  const Py_ssize_t position = index < 0 ? index + size : index;
  return position >= 0 && position < size ? nb::borrow(PySequence_Fast_GET_ITEM(items, position))
                                          : nb::object();
}

/// Takes over the result of a function of Python's. An error means that there is no such value.
nb::object unlessFailed(PyObject *result);
nb::object interchangeableArguments();
nb::object keysOf(PyObject *dict);
nb::object valuesOf(PyObject *dict);
nb::object itemsOf(nb::handle collection);
nb::object lengthOf(PyObject *collection);

/// Null if `dict` has no such item.
inline PyObject *itemOf(PyObject *dict, PyObject *key) {
  PyObject *const item = PyDict_GetItemWithError(dict, key);
  return item ? item : unlessFailed(nullptr).ptr();
}

// Each call of a compiled function takes a few of these links, so this is inline.
[[gnu::always_inline]] inline nb::object Access::from(nb::handle owner) const {
  PyObject *const object = owner.ptr();
  switch (kind) {
  case Kind::Root:
    return root.get();
  case Kind::Type:
    return nb::borrow(owner.type());
  case Kind::ClassAttribute:
    return nb::borrow(_PyType_Lookup(reinterpret_cast<PyTypeObject *>(object), key.ptr()));
  case Kind::Item:
    return nb::borrow(itemOf(object, key.ptr()));
  case Kind::Index:
    return itemAt(owner, index);
  case Kind::Code:
    return nb::borrow(PyFunction_GET_CODE(object));
  case Kind::Globals:
    return nb::borrow(PyFunction_GET_GLOBALS(object));
  case Kind::Cell:
    return itemAt(PyFunction_GET_CLOSURE(object), index);
  case Kind::Contents:
    return nb::borrow(PyCell_GET(object));
  case Kind::Arguments:
    return interchangeableArguments();
  case Kind::Attribute:
    return unlessFailed(PyObject_GenericGetAttr(object, key.ptr()));
  case Kind::Method:
    return unlessFailed(PyObject_CallMethodNoArgs(object, key.ptr()));
  case Kind::Namespace:
    return unlessFailed(PyObject_GenericGetDict(object, nullptr));
  case Kind::ThreadNamespace:
    return unlessFailed(PyObject_GetAttrString(object, "__dict__"));
  case Kind::Base:
    return itemAt(reinterpret_cast<PyTypeObject *>(object)->tp_bases, index);
  case Kind::Keys:
    return keysOf(object);
  case Kind::Values:
    return valuesOf(object);
  case Kind::Items:
    return itemsOf(owner);
  case Kind::Length:
    return lengthOf(object);
  case Kind::Defaults:
    return nb::borrow(PyFunction_GET_DEFAULTS(object));
  case Kind::KeywordDefaults:
    return nb::borrow(PyFunction_GET_KW_DEFAULTS(object));
  case Kind::Referent:
    return referentOf(owner);
  }
  return {};
}

/// A string that lives as long as the interpreter.
nb::handle interned(const char *text);

} // namespace tnp::python
