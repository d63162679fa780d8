// Changing an array's shape, axis order or dtype.
#include "tnp/manipulation.h"

#include "NumPy/Arguments.h"

#include <algorithm>

namespace tnp {
using namespace numpy;

Array Array::astype(DType dtype) const { return tnp::astype(*this, dtype); }
Array Array::reshape(const Shape &shape) const { return tnp::reshape(*this, shape); }
Array Array::T() const { return transpose(*this); }
Array Array::mT() const {
  if (ndim() < 2)
    fail<ValueError>("mT: needs at least two axes, got shape ", shape());
  return swapaxes(*this, -1, -2);
}

Array astype(const Array &x, DType dtype) {
  if (x.dtype() != dtype)
    return bind(core::Convert{dtype}, x);
  return x.weak() ? bind(core::Reshape{x.shape()}, x) : x;
}

Array reshape(const Array &a, const Shape &shape) {
  Shape resolved = shape;
  if (std::int64_t *unknown = std::ranges::find(resolved, -1); unknown != resolved.end()) {
    *unknown = 1;
    if (core::contains(resolved, -1))
      fail<ValueError>("reshape: only one extent can be -1, got ", shape);
    core::checkSpec("reshape", {resolved, a.dtype()});
    const std::int64_t others = core::elementCount(resolved);
    if (others == 0 || a.size() % others != 0)
      fail<ValueError>("reshape: cannot turn shape ", a.shape(), " into ", shape);
    *unknown = a.size() / others;
  }
  return bind(core::Reshape{resolved}, a);
}

Array ravel(const Array &a) { return reshape(a, a.size()); }

Array transpose(const Array &a, const Axes &axes) {
  Dims order = normalizeAxes("transpose", axes, a.ndim());
  if (!axes.list())
    std::ranges::reverse(order);
  return bind(core::Transpose{order}, a);
}

Array swapaxes(const Array &a, std::int64_t axis1, std::int64_t axis2) {
  Dims order = core::range(0, a.ndim());
  std::swap(order[normalizeAxis("swapaxes", axis1, a.ndim())],
            order[normalizeAxis("swapaxes", axis2, a.ndim())]);
  return bind(core::Transpose{order}, a);
}

Array moveaxis(const Array &a, std::int64_t source, std::int64_t destination) {
  source = normalizeAxis("moveaxis", source, a.ndim());
  Dims order = core::otherAxes(source, a.ndim());
  order.insert(normalizeAxis("moveaxis", destination, a.ndim()), source);
  return bind(core::Transpose{order}, a);
}

Array expand_dims(const Array &a, std::int64_t axis) {
  Spec spec = a.spec();
  spec.shape.insert(normalizeAxis("expand_dims", axis, a.ndim() + 1), 1);
  core::checkSpec("expand_dims", spec);
  return reshape(a, spec.shape);
}

Array squeeze(const Array &a, const Axes &axis) {
  Dims dropped;
  for (const std::int64_t candidate : normalizeAxes("squeeze", axis, a.ndim())) {
    if (a.shape()[candidate] == 1)
      dropped.push_back(candidate);
    else if (axis.list())
      fail<ValueError>("squeeze: axis ", candidate, " of ", a.shape(), " does not have extent 1");
  }
  return reshape(a, core::pick(a.shape(), core::otherAxes(dropped, a.ndim())));
}

Array broadcast_to(const Array &a, const Shape &shape) {
  checkBroadcastsTo("broadcast_to", a.shape(), shape);
  return astype(conform("broadcast_to", a, {shape, a.dtype()}), a.dtype());
}

Array ascontiguousarray(const Array &a) {
  return trace::makeRowMajor(a.ndim() == 0 ? ravel(a) : a);
}

} // namespace tnp
