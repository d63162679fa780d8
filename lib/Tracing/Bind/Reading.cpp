// Getting values out of an array. A traced one has none until its trace has computed them.
#include "Core/Text.h"
#include "Eager/Copies.h"
#include "Eager/Dispatch.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/Trace.h"
#include "tnp/detail/sharing.h"

#include <cstring>

namespace tnp {
using namespace tracing;

Array Array::on_host() const { return eager::moveTo(Trace::valueOf(*this), {}); }

Array Array::to_device(Device target) const {
  const DeviceScope scope(target);
  Array moved = transfer(*this, is_weak());
  moved.block_until_ready();
  return moved;
}

Array::Memory Array::memory() const {
  const Array known = Trace::valueOf(*this);
  const Node &node = nodeOf(known);
  return {.data = node.data, .strides = node.strides};
}

Scalar Array::single_element(DType wanted) const {
  if (size() != 1)
    core::fail<ValueError>("item: needs an array of one element, got shape ", shape(),
                           "; reduce it first, as with any() or all()");
  return core::convertScalar(core::loadScalar(nodeOf(on_host()).data, dtype()), wanted);
}

Array Array::dense_values(DType wanted) const {
  const Array known = on_host();
  // A conversion also turns every true byte into the 1 that C++ needs.
  if (wanted == dtype() && wanted != bool_)
    return eager::rowMajor(known);
  return eager::run(core::Convert{wanted}, std::array{&known}, {});
}

void Array::copy_out(void *data, DType wanted, const Shape &strides) const {
  if (strides.size() != shape().size())
    core::fail<ValueError>("copy_to: needs a stride for each axis of ", shape(), ", got ", strides);
  if (size() == 0)
    return;
  Array dense = dense_values(wanted);
  // Lent memory may be the very view.
  if (dense.is_lent())
    dense = eager::copy(dense);
  const auto *from = reinterpret_cast<const char *>(nodeOf(dense).data);
  const std::int64_t bytes = itemsize(wanted);
  const auto write = [&](const auto &self, char *to, std::int64_t axis) -> void {
    if (axis == ndim())
      std::memcpy(to, std::exchange(from, from + bytes), bytes);
    else
      for (std::int64_t i = 0; i < shape()[axis]; ++i)
        self(self, to + (i * strides[axis] * bytes), axis + 1);
  };
  write(write, static_cast<char *>(data), 0);
}

const void *Array::dense_data(DType wanted) const {
  if (wanted != dtype())
    core::fail<TypeError>("span: asked for ", wanted, " from an array of ", dtype(),
                          "; use astype or to_vector");
  const Array known = Trace::valueOf(*this);
  const Node &node = nodeOf(known);
  if (known.device().is_gpu())
    core::fail<DeviceError>("span: the array is on ", device().name(),
                            "; use on_host or to_vector");
  if (!isRowMajor(node))
    core::fail<ValueError>("span: the array is a view whose elements are not in row-major order; "
                           "use ascontiguousarray or to_vector");
  return node.data;
}

Array detail::copy_for_export(const Array &a) { return eager::copy(Trace::valueOf(a)); }

Array detail::view_at(const Array &owner, const void *data, const Spec &spec,
                      const Shape &strides) {
  return viewAt(isTraced(owner) ? nodeOf(owner).base : owner, data, spec, strides);
}

} // namespace tnp
