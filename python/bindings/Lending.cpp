// Lends memory to other libraries: the buffer protocol, DLPack and `__array__`.
#include "Bindings.h"

#include <nanobind/ndarray.h>

#include <memory>

namespace tnp::python {

/// Each dtype as the buffer protocol names it. It has no name for bfloat16.
constexpr auto kFormats = std::to_array<const char *>(
    {"?", "b", "h", "i", "l", "B", "H", "I", "L", "e", nullptr, "f", "d", "Zf", "Zd"});

static nb::dlpack::dtype forDLPack(DType dtype) {
  using enum nb::dlpack::dtype_code;
  const auto code = dtype == bool_                       ? Bool
                    : dtype == bfloat16                  ? Bfloat
                    : issubdtype(dtype, floating)        ? Float
                    : issubdtype(dtype, complexfloating) ? Complex
                    : issubdtype(dtype, signedinteger)   ? Int
                                                         : UInt;
  return {.code = static_cast<std::uint8_t>(code),
          .bits = static_cast<std::uint8_t>(8 * itemsize(dtype)),
          .lanes = 1};
}

/// A view of the array that `owner` holds, as `dtype`.
template <class Framework> static nb::object lendAs(nb::handle owner, DType dtype) {
  const Array &a = *nb::inst_ptr<Array>(owner);
  const std::vector<std::size_t> shape(a.shape().begin(), a.shape().end());
  const Array::Memory memory = a.memory();
  nb::ndarray<Framework, nb::ro> view(memory.data, shape.size(), shape.data(), owner,
                                      memory.strides.data(), forDLPack(dtype),
                                      nb::device::cpu::value);
  return view.cast(nb::rv_policy::reference);
}

static int getBuffer(PyObject *self, Py_buffer *view, int flags) {
  view->obj = nullptr;
  try {
    const Array &a = *nb::inst_ptr<Array>(self);
    detail::require_no_gradient(a, "the buffer protocol");
    if (a.device().is_gpu())
      throw ValueError("the array is on a GPU; use numpy()");
    Array::Memory memory = a.memory();
    const auto size = static_cast<Py_ssize_t>(itemsize(a.dtype()));
    for (std::int64_t &stride : memory.strides)
      stride *= size;
    auto strides = std::make_unique<Shape>(std::move(memory.strides));
    *view = {.buf = const_cast<void *>(memory.data),
             .obj = nullptr,
             .len = a.size() * size,
             .itemsize = size,
             .readonly = 1,
             .ndim = static_cast<int>(a.ndim()),
             .format = const_cast<char *>(kFormats[static_cast<std::size_t>(a.dtype())]),
             .shape = const_cast<Py_ssize_t *>(a.shape().data()),
             .strides = strides->data(),
             .suboffsets = nullptr,
             .internal = nullptr};

    const auto asks = [&](int request) { return (flags & request) == request; };
    const char order = asks(PyBUF_F_CONTIGUOUS) ? 'F' : asks(PyBUF_ANY_CONTIGUOUS) ? 'A' : 'C';
    if (!view->format)
      throw TypeError("the buffer protocol has no bfloat16; use numpy()");
    if (asks(PyBUF_WRITABLE))
      throw ValueError("tnp arrays are read-only");
    if ((order != 'C' || asks(PyBUF_C_CONTIGUOUS) || !asks(PyBUF_STRIDES)) &&
        !PyBuffer_IsContiguous(view, order))
      throw ValueError("the array is not contiguous; use tnp.ascontiguousarray");
    if (!asks(PyBUF_ND))
      view->ndim = 1;
    view->internal = strides.release();
    view->obj = Py_NewRef(self);
    return 0;
  } catch (const TracerError &) {
    raiseCurrentException();
    return -1;
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_BufferError, error.what());
    return -1;
  }
}

static void releaseBuffer(PyObject *, Py_buffer *view) {
  delete static_cast<Shape *>(view->internal);
}

std::vector<PyType_Slot> bufferSlots() {
  return {{Py_bf_getbuffer, reinterpret_cast<void *>(getBuffer)},
          {Py_bf_releasebuffer, reinterpret_cast<void *>(releaseBuffer)}};
}

/// The values, as a user asks for them by name: also those that are being differentiated.
static nb::object readAsNumPy(nb::handle_t<Array> self) {
  const Array &a = *nb::inst_ptr<Array>(self);
  // NumPy would swallow the error of a traced value, and see a sequence instead.
  const nb::object owner = nb::cast(detail::values_of(a));
  if (a.dtype() == bfloat16)
    return lendAs<nb::numpy>(owner, uint16).attr("view")(fromDType(bfloat16));
  return numpy().attr("asarray")(owner);
}

nb::object toNumPy(nb::handle array, std::string_view conversion) {
  detail::require_no_gradient(*nb::inst_ptr<Array>(array), conversion);
  return readAsNumPy(array);
}

/// Libraries refuse a stride that is negative or repeats elements, and some abort on one. Those
/// that speak only the first version of DLPack may need row-major order.
static bool canExport(const Array &a, bool anyOrder) {
  const Shape strides = a.memory().strides;
  std::int64_t rowMajor = 1;
  for (std::size_t axis = strides.size(); axis-- > 0; rowMajor *= a.shape()[axis])
    if (a.shape()[axis] > 1 && (anyOrder ? strides[axis] <= 0 : strides[axis] != rowMajor))
      return a.size() == 0;
  return true;
}

/// A row-major copy on the same device, whatever the scope.
static Array copyWhereItIs(const Array &a) {
  const DeviceScope own(a.device());
  return array(a);
}

static nb::object toDLPack(const Array &self, nb::handle stream, nb::handle version,
                           nb::handle device, std::optional<bool> copy) {
  detail::require_no_gradient(self, "__dlpack__");
  if (self.device().is_gpu()) {
    const bool stays =
        device.is_none() || device.equal(nb::make_tuple(kDLPackGpu, self.device().index()));
    if (copy == false && !(stays && self.is_contiguous()))
      throw nb::buffer_error("__dlpack__: an array that moves, or is a view, cannot avoid a copy");
    return stays ? exportFromGpu(copy == true ? copyWhereItIs(self) : self, stream)
                 : toDLPack(self.on_host(), nb::none(), version, device, {});
  }
  if (!stream.is_none())
    throw ValueError("__dlpack__: an array on the CPU takes no stream");

  const bool shares = canExport(self, !version.is_none());
  if (copy == false && !shares)
    throw nb::buffer_error("__dlpack__: an array with these strides cannot avoid a copy");
  const nb::object owner = nb::cast(copy == true || !shares ? copyWhereItIs(self) : self);
  return lendAs<nb::array_api>(owner, self.dtype())
      .attr("__dlpack__")("max_version"_a = version, "dl_device"_a = device);
}

void bindLending(ArrayClass &ndarray) {
  const auto convert = [](nb::handle_t<Array> self, nb::handle dtype, nb::handle copy) {
    if (copy.is(Py_False) && nb::inst_ptr<Array>(self)->device().is_gpu())
      throw ValueError("an array on a GPU cannot become NumPy's without a copy");
    return numpy().attr("array")(toNumPy(self, "numpy.asarray"), "dtype"_a = dtype,
                                 "copy"_a = copy);
  };
  const auto none = nb::none();
  ndarray
      .def("numpy", readAsNumPy, "A read-only NumPy view of the array, or of its copy from a GPU.")
      .def("to_numpy", readAsNumPy, "The same as `numpy`, by the name that Matplotlib looks for.")
      .def(
          "tolist", [](nb::handle_t<Array> self) { return readAsNumPy(self).attr("tolist")(); },
          nb::sig("def tolist(self) -> typing.Any"),
          "The elements as nested lists of Python numbers.")
      .def(
          "tobytes",
          [](nb::handle_t<Array> self, std::string_view order) {
            return nb::bytes(readAsNumPy(self).attr("tobytes")(order));
          },
          "order"_a = "C", "The bytes of the elements.")
      .def("__array__", convert, "dtype"_a = none, "copy"_a = none)
      .def("__dlpack__", toDLPack, nb::kw_only(), "stream"_a = none, "max_version"_a = none,
           "dl_device"_a = none, "copy"_a = none);
}

} // namespace tnp::python
