// `tnp.ndarray`: its attributes, and Python's protocols.
#include "Bindings.h"
#include "Diagnostics.h"
#include "Scalars.h"

#include <nanobind/stl/complex.h>

namespace tnp::python {

static nb::object item(const Array &a) {
  if (a.dtype() == bool_)
    return nb::bool_(a.item<bool>());
  if (issubdtype(a.dtype(), floating))
    return nb::float_(a.item<double>());
  if (iscomplexobj(a))
    return nb::cast(a.item<std::complex<double>>());
  return a.dtype() == uint64 ? nb::int_(a.item<std::uint64_t>()) : nb::int_(a.item<std::int64_t>());
}

static nb::object itemAt(const Array &a, const nb::args &index) {
  if (index.empty())
    return reading("item", [&] { return item(a); });
  Shape position = toShape(index.size() == 1 ? nb::object(index[0]) : nb::object(index));
  // One number counts through all elements. Flattening a view would copy them.
  if (position.size() == 1 && a.ndim() != 1) {
    std::int64_t flat = position[0];
    if (flat < -a.size() || flat >= a.size())
      throw IndexError("item: " + std::to_string(flat) + " is out of range for " +
                       std::to_string(a.size()) + " elements");
    flat += flat < 0 ? a.size() : 0;
    position = a.shape();
    for (std::int64_t &extent : position | std::views::reverse)
      flat /= std::exchange(extent, flat % extent);
  }
  return item(a.index(std::vector<Index>(position.begin(), position.end())));
}

/// The value of an array of no axes, for `conversion`.
static nb::object number(const Array &a, const char *conversion) {
  if (a.ndim() > 0)
    throw TypeError(std::string(conversion) + ": needs an array of no axes; use item()");
  return reading(conversion, [&] { return item(a); });
}

/// The same for a conversion that other code makes by itself, and computes on with.
static nb::object constantNumber(const Array &a, const char *conversion) {
  detail::require_no_gradient(a, conversion);
  return number(a, conversion);
}

static PyObject *floatSlot(PyObject *self) {
  return inSlot([&]() -> nb::object {
    const NDArray &a = *arrayIn(self);
    nb::object value = numberOf(a);
    if (value && PyFloat_CheckExact(value.ptr()))
      return value;
    if (!value)
      value = constantNumber(a.value(), "float");
    // NumPy's complex scalars give their real part, with a warning. Programs rely on that for what
    // may be real in NumPy and is always complex here, as eigenvalues are.
    if (PyComplex_CheckExact(value.ptr()) && a.isScalar() && !a.value().is_weak())
      value = numpy().attr("complex128")(value);
    return nb::float_(value);
  });
}

static nb::object integerOf(const NDArray &a, const char *conversion) {
  nb::object value = numberOf(a);
  if (value && PyLong_CheckExact(value.ptr()))
    return value;
  return nb::int_(value ? value : number(a.value(), conversion));
}

static PyObject *intSlot(PyObject *self) {
  return inSlot([&] { return integerOf(*arrayIn(self), "int"); });
}

static PyObject *indexSlot(PyObject *self) {
  return inSlot([&] {
    const NDArray &a = *arrayIn(self);
    if (!issubdtype(a.dtype(), integer))
      throw TypeError("only an integer array can be an index, got " + std::string(name(a.dtype())));
    return integerOf(a, "index");
  });
}

static int boolSlot(PyObject *self) {
  const NDArray &a = *ArrayObjects::payloadOf(self);
  return inNumberSlot([&] {
    const std::optional<bool> known = truthOfScalar(a);
    return static_cast<int>(known ? *known : truthOf(a.value()));
  });
}

static void bindAttributes(ArrayClass &ndarray) {
  ndarray.def_prop_ro("ndim", &NDArray::ndim, "The number of axes.")
      .def_prop_ro(
          "size", [](const NDArray &a) { return fromExtent(a.shape().product()); },
          nb::sig("def size(self) -> int"), "The number of elements.")
      .def_prop_ro(
          "dtype", [](const NDArray &a) { return fromDType(a.dtype()); },
          nb::sig("def dtype(self) -> numpy.dtype[typing.Any]"), "The type of the elements.")
      .def_prop_ro(
          "itemsize", [](const NDArray &a) { return itemsize(a.dtype()); },
          "The bytes of one element.")
      .def_prop_ro(
          "nbytes",
          [](const NDArray &a) { return fromExtent(a.shape().product() * itemsize(a.dtype())); },
          nb::sig("def nbytes(self) -> int"), "The bytes of all elements.");
}

static void bindConversions(ArrayClass &ndarray) {
  // Arrays of no axes take the place of NumPy's scalars, as keys too.
  const auto hash = [](const Array &a) {
    if (a.ndim() > 0)
      throw TypeError("an array with axes is unhashable");
    // A cache that finds the value again would give a result that no gradient reaches.
    return nb::hash(constantNumber(a, "hash"));
  };
  const auto format = [](const Array &a, const nb::str &spec) {
    return nb::len(spec) == 0 ? array_str(a)
                              : nb::cast<std::string>(number(a, "format").attr("__format__")(spec));
  };
  ndarray
      .def("item", itemAt, nb::sig("def item(self, *index: int | tuple[int, ...]) -> typing.Any"),
           "The only element, or the one at `index`, as a Python number.")
      .def("__complex__",
           [](const Array &a) {
             return nb::cast<std::complex<double>>(constantNumber(a, "complex"));
           })
      .def(
          "__round__",
          [](const Array &a, MaybeInt digits) {
            if (!digits)
              return number(a, "round").attr("__round__")();
            const Array rounded = round(a, *digits);
            return nb::cast(a.is_weak() ? detail::weakened(rounded) : rounded);
          },
          optional("ndigits"))
      .def("__trunc__", [](const Array &a) { return nb::int_(number(a, "trunc")); })
      .def("__floor__",
           [](const Array &a) { return nb::int_(number(a, "floor").attr("__floor__")()); })
      .def("__ceil__",
           [](const Array &a) { return nb::int_(number(a, "ceil").attr("__ceil__")()); })
      .def("__hash__", hash)
      .def("__format__", format)
      .def("__str__", array_str)
      .def("__repr__", array_repr);
}

static NDArray copyOf(const NDArray &a) {
  return {array(a.value()), detail::Writes::own_copy, a.isScalar()};
}

/// nanobind's own slot would make an object that has no array yet.
static PyObject *newSlot(PyTypeObject *, PyObject *args, PyObject *keywords) {
  return inSlot([&] {
    const nb::object make = nb::module_::import_("tnp._constructor").attr("new");
    return nb::steal(PyObject_Call(make.ptr(), args, keywords));
  });
}

static int initSlot(PyObject *, PyObject *, PyObject *) { return 0; }

ArrayClass bindArray(nb::module_ &module) {
  std::vector<PyType_Slot> slots{{Py_tp_new, reinterpret_cast<void *>(newSlot)},
                                 {Py_tp_init, reinterpret_cast<void *>(initSlot)},
                                 {Py_nb_bool, reinterpret_cast<void *>(boolSlot)},
                                 {Py_nb_int, reinterpret_cast<void *>(intSlot)},
                                 {Py_nb_float, reinterpret_cast<void *>(floatSlot)},
                                 {Py_nb_index, reinterpret_cast<void *>(indexSlot)}};
  std::ranges::copy(operatorSlots(), std::back_inserter(slots));
  std::ranges::copy(indexingSlots(), std::back_inserter(slots));
  std::ranges::copy(bufferSlots(), std::back_inserter(slots));
  std::ranges::copy(inPlaceOperatorSlots(), std::back_inserter(slots));
  slots.emplace_back();
  // It takes no weak references. With those, nanobind has the garbage collector track each array,
  // which adds 6% to a small operation.
  ArrayClass ndarray(module, "ndarray", nb::type_slots(slots.data()), nb::is_final(),
                     "An n-dimensional array. Make one with `asarray`.");
  ArrayObjects::manage(ndarray);
  bindAttributes(ndarray);
  bindConversions(ndarray);
  bindFlatIterator(module, ndarray);

  ndarray
      .def(
          "__contains__",
          [](nb::handle_t<NDArray> self, nb::handle x) {
            const nb::object equal = nb::steal(PyObject_RichCompare(self.ptr(), x.ptr(), Py_EQ));
            if (!equal)
              nb::raise_python_error();
            return static_cast<bool>(any(toOperand(equal)));
          },
          nb::arg().none())
      .def("__copy__", copyOf)
      .def("__deepcopy__", [](const NDArray &a, nb::handle) { return copyOf(a); });
  // For annotations such as `ndarray[Any, dtype[float64]]`.
  ndarray.attr("__class_getitem__") =
      nb::builtins()["classmethod"](nb::module_::import_("types").attr("GenericAlias"));
  ndarray.def(
      "__array_namespace__",
      [](const NDArray &, nb::handle version) {
        return nb::module_::import_("tnp._array_api").attr("namespace")(version);
      },
      nb::kw_only(), optional("api_version"));
  return ndarray;
}

} // namespace tnp::python
