// Getting values out of an array.
#include "Core/Text.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Trace.h"

namespace tnp {
using namespace tracing;

std::int64_t Array::size() const { return core::elementCount(shape()); }

bool Array::is_contiguous() const {
  return tracing::isTraced(*this) || tracing::isRowMajor(tracing::nodeOf(*this));
}

bool Array::is_lent() const { return isLent(*this); }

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
  if (wanted == dtype())
    return eager::rowMajor(known);
  return eager::run(core::Convert{wanted}, std::array{&known}, {});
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

} // namespace tnp
