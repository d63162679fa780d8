// Indexing, item assignment, and `x.at[...]`.
#include "Bindings.h"

namespace tnp::python {

static Index toIndex(nb::handle item) {
  if (PyLong_CheckExact(item.ptr()))
    return toClamped(item);
  if (item.is_none())
    return newaxis;
  if (item.is(Py_Ellipsis))
    return ellipsis;
  if (PySlice_Check(item.ptr())) {
    const auto *range = reinterpret_cast<PySliceObject *>(item.ptr());
    return slice(unlessNone<toClamped>(range->start), unlessNone<toClamped>(range->stop),
                 unlessNone<toClamped>(range->step).value_or(1));
  }
  if (const NDArray *array = arrayIn(item))
    return array->value();
  if (nb::isinstance<DynamicSlice>(item))
    return nb::cast<DynamicSlice>(item);
  static const nb::handle kNumPyInteger = numpy().attr("integer");
  if (PyObject_TypeCheck(item.ptr(), reinterpret_cast<PyTypeObject *>(kNumPyInteger.ptr())))
    return toClamped(item);
  const bool isArray = PyBool_Check(item.ptr()) || nb::hasattr(item, "__array__");
  if (!isArray && PyIndex_Check(item.ptr()))
    return toClamped(item);
  if (!isArray && (!PySequence_Check(item.ptr()) || PyUnicode_Check(item.ptr())))
    throw IndexError(std::string("index: takes integers, slices, ..., None and arrays, got ") +
                     nb::inst_name(item).c_str());
  if (isArray)
    return toArray(item);
  try {
    const Array positions = toArray(item);
    return positions.size() > 0 ? positions : positions.astype(int64);
  } catch (const TypeError &error) {
    throw IndexError(std::string("index: a list must hold integers or bools; ") + error.what());
  }
}

std::vector<Index> toIndices(nb::handle key) {
  if (!PyTuple_Check(key.ptr()))
    return {toIndex(key)};
  std::vector<Index> items;
  items.reserve(PyTuple_GET_SIZE(key.ptr()));
  for (const nb::handle item : key)
    items.push_back(toIndex(item));
  return items;
}

static nb::typed<nb::object, Array> getItem(nb::handle_t<NDArray> self, nb::handle key) {
  const NDArray &array = *arrayIn(self);
  const std::vector<Index> items = toIndices(key);
  const auto isPosition = [](const Index &item) {
    const auto &given = detail::Access::item(item);
    return std::holds_alternative<std::int64_t>(given) || std::holds_alternative<Array>(given);
  };
  if (!detail::is_basic_index(items) ||
      (std::ssize(items) == array.ndim() && std::ranges::all_of(items, isPosition)))
    return nb::cast(array.value().index(items));
  if (array.isScalar())
    return wrap(NDArray::created(array.value().index(items)));
  return wrapView(self, Variable(array.variable()).index(items));
}

static void setItem(nb::handle_t<NDArray> self, nb::handle key, const Operand &values) {
  const Variable target = toVariable(self);
  const std::vector<Index> items = toIndices(key);
  // `x[1:] += y` has written through its view already, and then assigns that to itself.
  const NDArray *given = arrayIn(values.source());
  if (const Variable *view = given ? given->variableIfMade() : nullptr;
      view && view->is_writeable() && detail::have_same_storage(target, *view) &&
      detail::is_basic_index(items) && detail::have_same_elements(target.index(items), *view))
    return;
  // The numbers of a list take the array's dtype, as one of them would.
  const bool isList = PyList_Check(values.source().ptr()) || PyTuple_Check(values.source().ptr());
  if (!isList)
    values.beside(Operand(self));
  target.set(items, isList ? toArray(values.source(), target.dtype()) : values.take());
}

namespace {

struct At {
  Array array;
};

} // namespace

void bindIndexing(nb::module_ &m, ArrayClass &ndarray) {
  nb::class_<Selection> selection(m, "Selection", "Some elements of an array, from `x.at[...]`.");
  const auto mode = "mode"_a = "raise";
  selection.def(
      "get", [](const Selection &self, const std::string &how) { return self.get({how}); },
      nb::kw_only(), mode,
      "The elements. `mode` says what becomes of a position out of range: \"raise\", \"clip\" or "
      "\"wrap\".");
  const auto update = [&](const char *name, auto method, const char *doc) {
    selection.def(
        name,
        [method](const Selection &self, const Operand &values, const std::string &how) {
          return (self.*method)(values.get(), {how});
        },
        "values"_a, nb::kw_only(), mode, doc);
  };
  update("set", &Selection::set,
         "The array, with `values` in their place. The last of repeats wins.");
  update("add", &Selection::add, "The array, with `values` added to them, once for each repeat.");
  update("multiply", &Selection::multiply, "The array, with them multiplied by `values`.");
  update("min", &Selection::min, "The array, with them lowered to `values`.");
  update("max", &Selection::max, "The array, with them raised to `values`.");

  nb::class_<At>(m, "_At").def(
      "__getitem__", [](const At &at, nb::handle key) { return at.array.at(toIndices(key)); },
      "key"_a.none());
  ndarray.def("__getitem__", getItem, "key"_a.none())
      .def("__setitem__", setItem, "key"_a.none(), "value"_a.none())
      .def_prop_ro(
          "at", [](const Array &a) { return At{a}; },
          "Updates by index: `x.at[i].add(1)` is a new array.");

  const nb::class_<DynamicSlice> dynamicSlice(m, "DynamicSlice", "What `ds` gives.");
  const Binder bind{m, ndarray};
  bind.function("ds", ds, "start"_a, "size"_a);
  bind.function("dynamic_slice", dynamic_slice, "operand"_a, "start_indices"_a, "slice_sizes"_a);
  bind.function("dynamic_update_slice", dynamic_update_slice, "operand"_a, "update"_a,
                "start_indices"_a);
}

} // namespace tnp::python
