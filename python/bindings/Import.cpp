// Takes in other libraries' arrays by way of NumPy, which speaks all their protocols.
#include "Bindings.h"

#include <nanobind/stl/string.h>

#include <memory>

namespace tnp::python {
using namespace nb::literals;

/// Shares the memory of a NumPy array that is aligned and in native byte order.
static Array lend(nb::handle source) {
  const DType dtype = toDType(source.attr("dtype"));
  auto buffer = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(source.ptr(), buffer.get(), PyBUF_STRIDES) != 0)
    nb::raise_python_error();
  const Py_buffer &view = *buffer;
  Shape strides(view.strides, view.strides + view.ndim);
  for (std::int64_t &stride : strides)
    stride /= view.itemsize;
  return asarray(view.buf, {{view.shape, view.shape + view.ndim}, dtype}, strides,
                 [held = buffer.release()] {
                   const std::unique_ptr<Py_buffer> owned(held);
                   if (nb::is_alive()) {
                     const nb::gil_scoped_acquire gil;
                     PyBuffer_Release(held);
                   }
                 });
}

static bool isList(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

/// It looks at every item, so a list that holds itself gets no further.
static bool holdsArray(nb::handle items, int depth = 0) {
  constexpr int kMostAxes = 32;
  if (!isList(items))
    return arrayIn(items) != nullptr;
  if (depth == kMostAxes)
    throw ValueError("asarray: a list is nested more than 32 deep, or holds itself");
  bool found = false;
  for (const nb::handle item : items)
    found |= holdsArray(item, depth + 1);
  return found;
}

static void requireNumbers(nb::handle dtype) {
  const auto kind = nb::cast<char>(dtype.attr("kind"));
  if (std::string_view("biufc").find(kind) == std::string_view::npos)
    throw TypeError(std::string("asarray: needs numbers, got ") +
                    (kind == 'O'                  ? "Python objects"
                     : kind == 'S' || kind == 'U' ? "strings"
                                                  : "others") +
                    " of dtype " + nb::str(dtype).c_str());
}

static Array castOrCopy(const Array &a, std::optional<DType> dtype, std::optional<bool> copy) {
  if (dtype.value_or(a.dtype()) == a.dtype())
    return copy == true ? array(a) : asarray(a);
  if (copy == false)
    throw ValueError("asarray: a cast from " + std::string(name(a.dtype())) +
                     " cannot avoid a copy");
  return asarray(a, dtype);
}

Array toArray(nb::handle object, std::optional<DType> dtype, std::optional<bool> copy) {
  if (const Array *own = arrayIn(object))
    return castOrCopy(*own, dtype, copy);
  if (holdsArray(object) && copy != false) {
    // NumPy would read their values, which loses gradients and fails in a trace.
    std::vector<Array> rows;
    for (const nb::handle item : object)
      rows.push_back(toArray(item, dtype));
    return stack(rows);
  }

  // NumPy checks a literal against the dtype. For arrays tnp's cast is defined for all values.
  const bool isLiteral =
      isList(object) || PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr());
  const nb::handle none = Py_None, wanted = dtype ? fromDType(*dtype) : none;
  const nb::object convert = numpy().attr("asarray");
  const nb::handle sharing = copy == false ? Py_False : Py_None;
  nb::object source = convert(object, isLiteral ? wanted : none, "copy"_a = sharing);
  requireNumbers(source.attr("dtype"));
  if (dtype && !findDType(source.attr("dtype")))
    source = convert(source, wanted, "copy"_a = sharing);
  const nb::object found = source.attr("dtype");
  if (!nb::cast<bool>(found.attr("isnative")) ||
      !nb::cast<bool>(source.attr("flags").attr("aligned"))) {
    if (copy == false)
      throw ValueError("asarray: misaligned or byte-swapped memory cannot avoid a copy");
    source = source.attr("astype")(found.attr("newbyteorder")("="));
  }
  return castOrCopy(lend(source), dtype, isLiteral ? true : copy);
}

void bindImport(nb::module_ &module) {
  const auto none = nb::none();
  module.def(
      "asarray",
      [](const Operand &a, OptionalDType dtype, std::optional<bool> copy) {
        return toArray(a.source(), dtype, copy);
      },
      "a"_a.none(), "dtype"_a = none, nb::kw_only(), "copy"_a = none,
      "`a` as a tnp array.\n\n"
      "Memory that is aligned and in native byte order is shared, and shows its owner's later\n"
      "writes. Any other is copied, unless `copy` is False, which makes that a ValueError.");
  module.def(
      "array",
      [](const Operand &object, OptionalDType dtype) {
        return toArray(object.source(), dtype, true);
      },
      "object"_a.none(), "dtype"_a = none, "A copy of `object`, as a tnp array.");
  module.def(
      "from_dlpack",
      [](nb::handle x, std::optional<bool> copy) {
        return toArray(numpy().attr("from_dlpack")(x), {}, copy);
      },
      "x"_a, nb::kw_only(), "copy"_a = none,
      "The array that `x.__dlpack__` exports, sharing its memory as `asarray` does.");
}

} // namespace tnp::python
