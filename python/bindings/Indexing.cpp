// Indexing, item assignment, and `x.at[...]`.
#include "Bindings.h"
#include "Scalars.h"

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
    if (detail::current_trace() == 0)
      return slice(unlessNone<toClamped>(range->start), unlessNone<toClamped>(range->stop),
                   unlessNone<toClamped>(range->step).value_or(1));
    return ExtentSlice{unlessNone<toExtent>(range->start), unlessNone<toExtent>(range->stop),
                       unlessNone<toExtent>(range->step).value_or(1)};
  }
  if (const NDArray *array = arrayIn(item)) {
    std::int64_t position = 0;
    return readInteger(item, position) ? Index(position) : Index(array->value());
  }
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
    const Extent count = positions.shape().product();
    return count.is_static() && count == 0 ? positions.astype(int64) : positions;
  } catch (const TypeError &error) {
    throw IndexError(std::string("index: a list must hold integers or bools; ") + error.what());
  }
}

std::vector<Index> toIndices(nb::handle key) {
  if (!PyTuple_Check(key.ptr()))
    return {toIndex(key)};
  std::vector<Index> items;
  items.reserve(PyTuple_GET_SIZE(key.ptr()));
  for (const nb::handle item : nb::borrow<nb::tuple>(key))
    items.push_back(toIndex(item));
  return items;
}

namespace {

/// A key of slices, integers, None and `...`, which needs no allocation.
class StaticKey {
public:
  /// It is empty if the key has anything else, or is unusually long.
  explicit StaticKey(nb::handle key) {
    PyObject *single = key.ptr();
    const bool isTuple = PyTuple_CheckExact(single);
    const std::span<PyObject *const> given(isTuple ? &PyTuple_GET_ITEM(single, 0) : &single,
                                           isTuple ? PyTuple_GET_SIZE(single) : 1);
    if (given.size() > kMaxItems)
      return;
    for (std::size_t next = 0; PyObject *item : given) {
      if (PySlice_Check(item) || item == Py_None || item == Py_Ellipsis)
        new (&room[next++]) Index(toIndex(item));
      else if (std::int64_t position = 0; readInteger(item, position))
        new (&room[next++]) Index(position);
      else
        return;
    }
    count = given.size();
  }
  /// These kinds of item have nothing to destroy.
  ~StaticKey() {} // NOLINT(modernize-use-equals-default): the union would delete that

  std::span<const Index> items() const { return {room.data(), count}; }

private:
  static constexpr std::size_t kMaxItems = 8;

  union {
    std::array<Index, kMaxItems> room;
  };
  std::size_t count = 0;
};

} // namespace

/// The view `array[key]`, if the key is static and no trace or tape needs to see it.
static std::optional<Variable> staticView(const NDArray &array, nb::handle key) {
  if (array.holdsOnlyNumber() || !detail::is_unobserved())
    return std::nullopt;
  const StaticKey parsed(key);
  const std::span<const Index> items = parsed.items();
  const auto isPosition = [](const Index &item) {
    return std::holds_alternative<std::int64_t>(detail::Access::item(item));
  };
  // An integer for each axis gives a scalar, and a scalar has no views.
  const std::int64_t rank = array.ndim();
  if (items.empty() || rank == 0 ||
      (std::ssize(items) == rank && std::ranges::all_of(items, isPosition)))
    return std::nullopt;
  return detail::unobserved_slice(array.variable(), items);
}

/// Whether an item of `key` is an array and no scalar. Even without axes, that gives a copy.
static bool holdsArray(nb::handle key) {
  const auto isArray = [](nb::handle item) {
    static const nb::handle kNumPyArray = numpy().attr("ndarray");
    return arrayIn(item) ? !arrayIn(item)->isScalar() : item.type().is(kNumPyArray);
  };
  if (!PyTuple_Check(key.ptr()))
    return isArray(key);
  return std::ranges::any_of(std::span(PySequence_Fast_ITEMS(key.ptr()), Py_SIZE(key.ptr())),
                             isArray);
}

static nb::object getItem(nb::handle self, nb::handle key) {
  const NDArray &array = *arrayIn(self);
  if (nb::object element = getElement(array, key))
    return element;
  const bool copies = holdsArray(key);
  if (const std::optional<Variable> view = copies ? std::nullopt : staticView(array, key))
    return emplace(*view, array.base ? array.base : nb::borrow(self));
  const std::vector<Index> items = toIndices(key);
  const auto isPosition = [](const Index &item) {
    const auto &given = detail::Access::item(item);
    return std::holds_alternative<std::int64_t>(given) || std::holds_alternative<Array>(given);
  };
  if (!detail::is_basic_index(items) ||
      (std::ssize(items) == array.ndim() && std::ranges::all_of(items, isPosition)) || copies)
    return nb::cast(array.value().index(items));
  if (array.isScalar())
    return wrap(NDArray::created(array.value().index(items)));
  return wrapView(self, Variable(array.variable()).index(items));
}

static void setItem(nb::handle self, nb::handle key, nb::handle source) {
  if (!source)
    throw ValueError("an array's elements cannot be deleted; make a new one with delete()");
  if (setElement(*arrayIn(self), key, source))
    return;
  const NDArray &array = *arrayIn(self), *given = arrayIn(source);
  // A scalar takes it too, since to the array API standard it is an array like any other.
  const Variable target = array.variable();
  const std::optional<Variable> part = staticView(array, key);
  const std::vector<Index> items = part ? std::vector<Index>() : toIndices(key);
  // `x[1:] += y` has written through its view already, and then assigns that to itself.
  if (const Variable *view = given ? given->variableIfMade() : nullptr;
      view && view->is_writeable() && detail::have_same_storage(target, *view) &&
      (part ? detail::have_same_elements(*part, *view)
            : detail::is_basic_index(items) &&
                  detail::have_same_elements(target.index(items), *view)))
    return;
  // The numbers of a list take the array's dtype, as one of them would.
  const bool isList = PyList_Check(source.ptr()) || PyTuple_Check(source.ptr());
  Array values = isList ? toArray(source, target.dtype()) : Operand(source).beside(Operand(self));
  if (!part)
    return target.set(items, std::move(values));
  // Only a whole array can adopt the buffer of its new values.
  (detail::have_same_elements(*part, target) ? target : *part).assign(std::move(values));
}

static Py_ssize_t length(PyObject *self) {
  const Shape &shape = arrayIn(self)->shape();
  if (!shape.empty())
    return shape.is_static() ? shape[0] : inNumberSlot([&] { return shape[0]; });
  PyErr_SetString(PyExc_TypeError,
                  "an array of no axes has no length, and cannot be iterated over");
  return -1;
}

/// Iteration calls this until it raises an IndexError.
static PyObject *getRow(PyObject *self, Py_ssize_t row) {
  const Py_ssize_t rows = length(self);
  if (rows < 0)
    return nullptr;
  // Each loop ends here, and a C++ exception would cost as much as a hundred iterations.
  if (row < 0 || row >= rows) {
    PyErr_SetString(PyExc_IndexError, "index: a position is out of range for axis 0");
    return nullptr;
  }
  return inSlot([&] {
    const NDArray &array = *arrayIn(self);
    const std::int64_t position = row;
    nb::object element = array.ndim() == 1 ? getElement(array, {&position, 1}) : nb::object();
    return element ? std::move(element) : getItem(self, nb::int_(row));
  });
}

// stub_patterns.txt has their signatures.
std::vector<PyType_Slot> indexingSlots() {
  const binaryfunc get = [](PyObject *self, PyObject *key) {
    return inSlot([&] { return getItem(self, key); });
  };
  const objobjargproc set = [](PyObject *self, PyObject *key, PyObject *values) {
    return inNumberSlot([&] {
      setItem(self, key, values);
      return 0;
    });
  };
  const getiterfunc iterate = [](PyObject *self) {
    return length(self) < 0 ? nullptr : PySeqIter_New(self);
  };
  return {{Py_mp_subscript, reinterpret_cast<void *>(get)},
          {Py_mp_ass_subscript, reinterpret_cast<void *>(set)},
          {Py_mp_length, reinterpret_cast<void *>(length)},
          {Py_sq_length, reinterpret_cast<void *>(length)},
          {Py_sq_item, reinterpret_cast<void *>(getRow)},
          {Py_tp_iter, reinterpret_cast<void *>(iterate)}};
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
  ndarray.def_prop_ro(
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
