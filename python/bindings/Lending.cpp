// Lends memory to other libraries: the buffer protocol, DLPack and `__array__`.
#include "Bindings.h"
#include "Capsules.h"
#include "Diagnostics.h"

#include <tnp/detail/sharing.h>

#include <memory>
#include <unordered_map>

namespace tnp::python {

/// Each dtype as the buffer protocol names it. It has no name for bfloat16.
constexpr auto kFormats = std::to_array<const char *>(
    {"?", "b", "h", "i", "l", "B", "H", "I", "L", "e", nullptr, "f", "d", "Zf", "Zd"});

bool repeatsOwnElements(const Array &a) {
  return !a.is_contiguous() && !a.is_lent() && std::ranges::count(a.memory().strides, 0) > 0;
}

/// What keeps the memory of a buffer: an array that nobody can write to. A write to the one that
/// was asked then finds its buffer held, and moves to a copy.
static nb::object frozen(Array value) {
  return wrap({std::move(value), detail::Writes::refused, /*mayBeScalar=*/false});
}

/// `numpy.ndarray(buffer=x)` releases its buffer at once, and relies on `x` to keep the memory. So
/// what was exported in any order lives as long as `self`. Gives `self`'s last export if that has
/// the same `source`, and else the one that `make` gives.
static nb::object keptExport(nb::handle self, const Array &source, const auto &make) {
  static auto &exports = *new std::unordered_map<void *, std::vector<std::pair<Array, nb::object>>>;
  if (!exports.contains(self.ptr()))
    nb::keep_alive_cb(self, self.ptr(), [](void *key) noexcept { exports.extract(key); });
  if (const auto &own = exports[self.ptr()];
      !own.empty() && own.back().first.memory().data == source.memory().data &&
      own.back().first.spec() == source.spec())
    return own.back().second;
  nb::object made = make();
  exports[self.ptr()].emplace_back(source, made);
  return made;
}

static int getBuffer(PyObject *self, Py_buffer *view, int flags) {
  view->obj = nullptr;
  try {
    const Array source = arrayIn(self)->value();
    detail::require_no_gradient(source, "the buffer protocol");
    const auto asks = [&](int request) { return (flags & request) == request; };
    if (source.device().is_gpu())
      throw ValueError("the array is on a GPU; use numpy()");
    if (asks(PyBUF_FORMAT) && source.dtype() == bfloat16)
      throw TypeError("the buffer protocol has no bfloat16; use numpy()");
    if (asks(PyBUF_WRITABLE))
      throw ValueError("tnp lends its memory for reading only; write to the array itself");
    const char order = asks(PyBUF_F_CONTIGUOUS) ? 'F' : asks(PyBUF_ANY_CONTIGUOUS) ? 'A' : 'C';
    const bool needsOrder = order != 'C' || asks(PyBUF_C_CONTIGUOUS) || !asks(PyBUF_STRIDES);
    // `zeros` and `full` store what repeats only once, where NumPy's arrays are contiguous.
    const auto freeze = [&] {
      return frozen(needsOrder && repeatsOwnElements(source) ? detail::copy_for_export(source)
                                                             : source);
    };
    nb::object exporter = order == 'A' ? keptExport(self, source, freeze) : freeze();
    const Array a = arrayIn(exporter)->value();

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
    if (needsOrder && !PyBuffer_IsContiguous(view, order))
      throw ValueError("the array is not contiguous; use tnp.ascontiguousarray");

    // A field that was not asked for must be null, and so must those of axes if there are none.
    if (!asks(PyBUF_FORMAT))
      view->format = nullptr;
    if (!asks(PyBUF_STRIDES) || a.ndim() == 0)
      view->strides = nullptr;
    if (!asks(PyBUF_ND) || a.ndim() == 0)
      view->shape = nullptr;
    if (!asks(PyBUF_ND))
      view->ndim = 1;
    view->internal = strides.release();
    view->obj = exporter.release().ptr();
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
static nb::object readAsNumPy(nb::handle_t<NDArray> self) {
  const Array a = arrayIn(self)->value();
  // NumPy would swallow the error of a traced value, and see a sequence instead.
  const Array values = reading("item", [&] { return detail::values_of(a); });
  if (a.dtype() != bfloat16)
    return numpy().attr("asarray")(frozen(values));
  const auto [data, strides] = values.memory();
  return numpy()
      .attr("asarray")(frozen(detail::view_at(values, data, {a.shape(), uint16}, strides)))
      .attr("view")(fromDType(bfloat16));
}

nb::object toNumPy(nb::handle array, std::string_view conversion) {
  detail::require_no_gradient(arrayIn(array)->value(), conversion);
  return reading(conversion, [&] { return readAsNumPy(array); });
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

static std::intptr_t streamFor(Device device, nb::handle stream) {
  constexpr std::intptr_t kLegacyStream = 1;
  std::intptr_t handle = kLegacyStream;
  if (stream.is_none())
    return handle;
  if (!device.is_gpu())
    throw ValueError("__dlpack__: an array on the CPU takes no stream");
  if (!nb::try_cast(stream, handle) || handle == 0 || handle < -1)
    throw ValueError("__dlpack__: needs a CUDA stream, 1 or 2 for a default one, or -1 for none");
  return handle;
}

static nb::object toDLPack(const Array &self, nb::handle stream,
                           std::optional<std::pair<int, int>> version,
                           std::optional<DLPackDevice> device, std::optional<bool> copy) {
  detail::require_no_gradient(self, "__dlpack__");
  const bool moves = device && *device != forDLPack(self.device());
  if (moves && *device != forDLPack({}))
    throw nb::buffer_error("__dlpack__: dl_device must be the array's own or the CPU; use "
                           "to_device first");
  if (moves && copy == false)
    throw nb::buffer_error("__dlpack__: moving to another device cannot avoid a copy");
  const Array a = moves ? self.on_host() : self;
  const bool isVersioned = version && version->first >= 1, fits = canExport(a, isVersioned);
  if (copy == false && !fits)
    throw nb::buffer_error("__dlpack__: an array with these strides cannot avoid a copy");

  const bool copies = !fits || (copy == true && !moves);
  const CapsuleFlags flags{.isReadOnly = copy != true, .isCopied = copies || moves};
  return toCapsule(copies ? detail::copy_for_export(a) : a, streamFor(self.device(), stream),
                   isVersioned ? std::optional(flags) : std::nullopt);
}

/// It describes the present values in row-major order. Its data are a buffer and no address, which
/// a later write could leave dangling. Where it is absent, NumPy goes on to `__array__`.
static nb::dict arrayInterface(nb::handle_t<NDArray> self) {
  const Array a = arrayIn(self)->value();
  if (detail::is_recorded(a) || a.device().is_gpu() || a.dtype() == bfloat16)
    throw nb::attribute_error("__array_interface__: the array has no buffer; use numpy()");
  const nb::object rows = numpy().attr("asarray")(readAsNumPy(self), "order"_a = "C");
  nb::dict interface = rows.attr("__array_interface__");
  // Unlike a memoryview it has no items, so `data[0]` cannot be taken for an address.
  interface["data"] = nb::module_::import_("pickle").attr("PickleBuffer")(rows);
  // Without strides, Pillow would ask `self` for a contiguous buffer.
  interface["strides"] = rows.attr("strides");
  return interface;
}

void bindLending(ArrayClass &ndarray) {
  const auto convert = [](nb::handle_t<NDArray> self, nb::handle dtype, nb::handle copy) {
    if (copy.is(Py_False) && arrayIn(self)->device().is_gpu())
      throw ValueError("an array on a GPU cannot become NumPy's without a copy");
    return numpy().attr("array")(toNumPy(self, "numpy.asarray"), "dtype"_a = dtype,
                                 "copy"_a = copy);
  };
  const auto none = nb::none();
  ndarray
      .def("numpy", readAsNumPy, "A read-only NumPy view of the array, or of its copy from a GPU.")
      .def("to_numpy", readAsNumPy, "The same as `numpy`, by the name that Matplotlib looks for.")
      .def(
          "tolist", [](nb::handle_t<NDArray> self) { return readAsNumPy(self).attr("tolist")(); },
          nb::sig("def tolist(self) -> typing.Any"),
          "The elements as nested lists of Python numbers.")
      .def(
          "tobytes",
          [](nb::handle_t<NDArray> self, std::string_view order) {
            return nb::bytes(readAsNumPy(self).attr("tobytes")(order));
          },
          "order"_a = "C", "The bytes of the elements.")
      .def(
          "tofile",
          [](nb::handle_t<NDArray> self, nb::handle fid, std::string_view sep,
             std::string_view format) { readAsNumPy(self).attr("tofile")(fid, sep, format); },
          "fid"_a, "sep"_a = "", "format"_a = "%s",
          "Writes the elements as bytes, or with `sep` as text.")
      .def_prop_ro("__array_interface__", arrayInterface,
                   nb::sig("def __array_interface__(self) -> dict[str, typing.Any]"),
                   "The present values, for libraries such as Pillow.")
      .def("__array__", convert, "dtype"_a = none, "copy"_a = none)
      .def("__dlpack__", toDLPack, nb::kw_only(), "stream"_a = none, "max_version"_a = none,
           "dl_device"_a = none, "copy"_a = none);
}

} // namespace tnp::python
