// Copies and compares a buffer in runs of adjacent bytes.
#include "Elements.h"

#include "../Capsules.h"
#include "Access.h"
#include "Values.h"

#include <algorithm>
#include <span>

namespace tnp::python {

/// The contents may come back, as when a name takes turns between two tables. But each of a
/// signature's traces has a copy, and together those must stay small.
constexpr std::size_t kMaxOutdatedBytes = std::size_t{8} << 20;

/// `object` if it has a buffer, or an array on the CPU with what it gives through DLPack, as a
/// PyTorch tensor does. Null if it does neither.
static nb::object exporterOf(nb::handle object) {
  static const nb::handle kProducer = interned("__dlpack__");
  if (PyObject_CheckBuffer(object.ptr()))
    return nb::borrow(object);
  if (!_PyType_Lookup(Py_TYPE(object.ptr()), kProducer.ptr()))
    return {};
  try {
    auto writes = detail::Writes::refused;
    return wrap(NDArray(importDLPack(object, /*mayCopy=*/true, writes).on_host()));
  } catch (const std::exception &) {
    // What tnp cannot take in, the traced code cannot have computed with.
    return {};
  }
}

class Elements::View {
public:
  explicit View(nb::handle object) {
    const nb::object exporter = exporterOf(object);
    isOpen = exporter && PyObject_GetBuffer(exporter.ptr(), &buffer, PyBUF_STRIDES) == 0;
    PyErr_Clear();
  }
  View(const View &) = delete;
  View &operator=(const View &) = delete;
  ~View() {
    if (isOpen)
      PyBuffer_Release(&buffer);
  }

  explicit operator bool() const { return isOpen; }
  bool isReadOnly() const { return buffer.readonly; }
  Py_ssize_t itemSize() const { return buffer.itemsize; }
  std::span<const Py_ssize_t> shape() const { return {buffer.shape, rank()}; }
  std::span<const Py_ssize_t> strides() const {
    return {buffer.strides, buffer.strides ? rank() : 0};
  }

  /// Whether `holds` for each run of adjacent bytes. It stops at the first that fails.
  bool allRuns(const auto &holds) const {
    const auto *const start = static_cast<const char *>(buffer.buf);
    if (PyBuffer_IsContiguous(&buffer, 'A'))
      return holds(std::string_view(start, buffer.len));
    int outerAxes = buffer.ndim;
    Py_ssize_t run = buffer.itemsize;
    while (outerAxes > 0 && buffer.strides[outerAxes - 1] == run)
      run *= buffer.shape[--outerAxes];
    const auto walk = [&](const auto &self, const char *at, int axis) -> bool {
      if (axis == outerAxes)
        return holds(std::string_view(at, run));
      // An axis that is broadcast only repeats itself.
      const Py_ssize_t stride = buffer.strides[axis], extent = stride ? buffer.shape[axis] : 1;
      for (Py_ssize_t i = 0; i < extent; ++i)
        if (!self(self, at + (i * stride), axis + 1))
          return false;
      return true;
    };
    return walk(walk, start, 0);
  }

private:
  std::size_t rank() const { return static_cast<std::size_t>(buffer.ndim); }

  Py_buffer buffer = {};
  bool isOpen;
};

std::shared_ptr<Elements> Elements::layoutOf(nb::handle object) {
  const View view(object);
  if (!view)
    return nullptr;
  auto elements = std::make_shared<Elements>();
  elements->shape.assign(view.shape().begin(), view.shape().end());
  elements->strides.assign(view.strides().begin(), view.strides().end());
  elements->itemSize = view.itemSize();
  return elements;
}

bool Elements::areImmutable(nb::handle object) {
  nb::object owner = nb::borrow(object);
  while (isNumPy(owner) || PyMemoryView_Check(owner.ptr()))
    owner = owner.attr(isNumPy(owner) ? "base" : "obj");
  return PyBytes_CheckExact(owner.ptr()) ||
         (std::string_view(Py_TYPE(owner.ptr())->tp_name) == "mmap.mmap" &&
          View(owner).isReadOnly());
}

bool Elements::haveLayoutOf(const View &view) const {
  return view && view.itemSize() == itemSize && std::ranges::equal(view.shape(), shape) &&
         std::ranges::equal(view.strides(), strides);
}

void Elements::copyFrom(nb::handle object) {
  if (const View view(object); !bytes && haveLayoutOf(view))
    view.allRuns([&copy = bytes.emplace()](std::string_view run) {
      copy.append(run);
      return true;
    });
}

bool Elements::match(nb::handle object) {
  const View view(object);
  const char *expected = bytes ? bytes->data() : nullptr;
  const auto isUnchanged = [&](std::string_view run) {
    return std::string_view(std::exchange(expected, expected + run.size()), run.size()) == run;
  };
  if (!isOutdated && haveLayoutOf(view) && (!bytes || view.allRuns(isUnchanged)))
    return true;
  if (bytes && bytes->size() > kMaxOutdatedBytes) {
    bytes.reset();
    isOutdated = true;
  }
  return false;
}

} // namespace tnp::python
