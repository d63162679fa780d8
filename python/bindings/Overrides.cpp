// What NumPy's functions do with tnp's arrays. They get views, and give NumPy's results; but no
// trace or tape could see that, so for an array that one records, tnp's function runs instead. The
// views are read-only, so a call that writes to a tnp array takes a way of its own too.
#include "Bindings.h"
#include "Scalars.h"

namespace tnp::python {

/// Whether `value` is a list or a tuple that NumPy would look into, at `depth`.
static bool hasItems(nb::handle value, int depth) {
  // Deeper lists are no arrays to NumPy, and may hold themselves.
  constexpr int kMaxDepth = 66;
  if (depth > kMaxDepth)
    throw ValueError("a list is nested too deep for NumPy, or holds itself");
  return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
}

static bool holdsRecorded(nb::handle value, int depth = 0) {
  if (const NDArray *array = arrayIn(value))
    return detail::is_recorded(array->value());
  if (hasItems(value, depth))
    for (const nb::handle item : value)
      if (holdsRecorded(item, depth + 1))
        return true;
  return false;
}

/// `value` with a NumPy view in the place of each tnp array.
static nb::object withViews(nb::handle value, std::string_view conversion, int depth = 0) {
  if (arrayIn(value))
    return toNumPy(value, conversion);
  if (!hasItems(value, depth))
    return nb::borrow(value);
  nb::list items;
  for (const nb::handle item : value)
    items.append(withViews(item, conversion, depth + 1));
  return PyList_Check(value.ptr()) ? nb::object(items) : nb::tuple(items);
}

static nb::object overrides(const char *name) {
  return nb::module_::import_("tnp._overrides").attr(name);
}

static bool holdsArray(nb::handle written) {
  return PyTuple_Check(written.ptr())
             ? std::any_of(written.begin(), written.end(), [](nb::handle x) { return arrayIn(x); })
             : arrayIn(written) != nullptr;
}

/// The argument that `function` may write to, or None.
static nb::object writtenBy(nb::handle function, nb::handle args, const nb::dict &kwargs) {
  static const nb::handle kFind = overrides("written_parameter").release();
  const nb::object parameter = kFind(function);
  const auto position = nb::cast<std::size_t>(parameter[1]);
  return position < nb::len(args) ? nb::object(args[position])
                                  : kwargs.get(nb::object(parameter[0]), nb::none());
}

/// Calls `function` or its `method`, whose work NumPy's `implementation` does. It may write to
/// `written`, which is one of the arguments or a tuple of them.
static nb::object dispatch(nb::handle function, std::string_view method, nb::handle implementation,
                           nb::handle args, const nb::dict &kwargs, nb::handle written) {
  std::string conversion = "a function of NumPy's";
  if (holdsRecorded(args) || holdsRecorded(kwargs.values())) {
    nb::object result = overrides("call")(function, method, args, kwargs, written);
    if (!result.is(nb::not_implemented()))
      return result;
    conversion = nb::str(nb::getattr(function, "__name__", function)).c_str() +
                 std::string(", which tnp cannot do in NumPy's place");
  } else if (holdsArray(written)) {
    return overrides("write")(function, method, args, kwargs, written);
  }
  nb::dict named;
  for (const auto [name, value] : kwargs)
    named[name] = withViews(value, conversion);
  return implementation(*withViews(args, conversion), **named);
}

static nb::object callFunction(nb::handle, nb::handle function, nb::handle, nb::handle args,
                               const nb::dict &kwargs) {
  // The function itself would come back here for an array in a container of any other kind.
  const nb::object implementation = nb::getattr(function, "_implementation", function);
  // These read no values, so a GPU's need not be fetched.
  static const std::array<nb::handle, 3> kShapeQueries{nb::getattr(numpy(), "shape").release(),
                                                       nb::getattr(numpy(), "ndim").release(),
                                                       nb::getattr(numpy(), "size").release()};
  if (std::ranges::any_of(kShapeQueries, [&](nb::handle query) { return function.is(query); }))
    return implementation(*args, **kwargs);
  // Two arrays may be on one buffer until either is written, so their views cannot answer these.
  static const std::array<nb::handle, 2> kMemoryQueries{
      nb::getattr(numpy(), "shares_memory").release(),
      nb::getattr(numpy(), "may_share_memory").release()};
  if (std::ranges::any_of(kMemoryQueries, [&](nb::handle query) { return function.is(query); }) &&
      nb::len(args) >= 2 && arrayIn(args[0]) && arrayIn(args[1]))
    return nb::module_::import_("tnp").attr(function.attr("__name__"))(*args, **kwargs);
  return dispatch(function, "__call__", implementation, args, kwargs,
                  writtenBy(function, args, kwargs));
}

/// Whether `left + x` is tnp's to compute. NumPy's subclasses with a meaning of their own, such as
/// masked arrays, have a priority above zero.
static bool yieldsToTnp(nb::handle left) {
  if (Unboxed scalar; unboxOther(left, scalar))
    return !scalar.weak;
  static const nb::handle kArrayOrScalar =
      nb::make_tuple(numpy().attr("ndarray"), numpy().attr("generic")).release();
  return nb::isinstance(left, kArrayOrScalar) &&
         nb::cast<double>(left.attr("__array_priority__")) <= 0 &&
         findDType(left.attr("dtype").attr("newbyteorder")("="));
}

static nb::object callUfunc(nb::handle, nb::handle ufunc, std::string_view method,
                            const nb::args &inputs, const nb::kwargs &kwargs) {
  const nb::object written =
      method == "at" ? nb::make_tuple(inputs[0]) : kwargs.get("out", nb::tuple());
  return dispatch(ufunc, method, ufunc.attr(nb::cast(method)), inputs, kwargs, written);
}

/// `numpy_array + x` and `numpy_scalar * x` arrive as calls of a ufunc, and often in a loop. So a
/// plain C method answers those, and hands all other calls to `callUfunc`.
static void bindUfuncOverride(ArrayClass &ndarray) {
  ndarray.def(
      "_array_ufunc", callUfunc,
      nb::sig("def _array_ufunc(self, *call: typing.Any, **kwargs: typing.Any) -> typing.Any"));
  const auto call = [](PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    return inSlot([&] {
      static const nb::handle kOperators = overrides("OPERATORS").release();
      if (count == 4 && !names && PyUnicode_Check(args[1]) &&
          PyUnicode_CompareWithASCIIString(args[1], "__call__") == 0)
        if (PyObject *own = PyDict_GetItem(kOperators.ptr(), args[0]); own && yieldsToTnp(args[2]))
          return nb::steal(PyObject_Vectorcall(own, args + 2, 2, nullptr));
      return nb::steal(
          PyObject_Vectorcall(nb::getattr(self, "_array_ufunc").ptr(), args, count, names));
    });
  };
  static PyMethodDef method{"__array_ufunc__",
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+call)),
                            METH_FASTCALL | METH_KEYWORDS, nullptr};
  ndarray.attr(method.ml_name) =
      nb::steal(PyDescr_NewMethod(reinterpret_cast<PyTypeObject *>(ndarray.ptr()), &method));
}

void bindOverrides(ArrayClass &ndarray) {
  // For the classes whose operators go by it, such as masked arrays and SciPy's sparse matrices.
  ndarray.attr("__array_priority__") = 100;
  ndarray.def("__array_function__", callFunction,
              nb::sig("def __array_function__(self, *call: typing.Any) -> typing.Any"));
  bindUfuncOverride(ndarray);
}

} // namespace tnp::python
