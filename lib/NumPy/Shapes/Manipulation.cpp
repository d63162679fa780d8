// Changing an array's shape, axis order or dtype.
#include "tnp/manipulation.h"

#include "NumPy/Library.h"
#include "NumPy/Shapes/Reshaping.h"

#include <algorithm>

namespace tnp {
using namespace numpy;

Array Array::astype(DType dtype) const { return tnp::astype(*this, dtype); }
Array Array::view(DType dtype) const {
  return dtype == this->dtype() ? asarray(*this, dtype) : bind(core::Bitcast{dtype}, *this);
}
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
  if (x.is_lent())
    return tracing::denseCopy(x);
  return x.is_weak() ? bind(core::Reshape{x.shape()}, x) : tracing::placed(x);
}

Shape numpy::resolveShape(const Spec &from, const Shape &shape) {
  Shape resolved = shape;
  if (std::int64_t *unknown = std::ranges::find(resolved, -1); unknown != resolved.end()) {
    *unknown = 1;
    if (core::contains(resolved, -1))
      fail<ValueError>("reshape: only one extent can be -1, got ", shape);
    core::checkSpec("reshape", {resolved, from.dtype});
    const std::int64_t size = core::elementCount(from.shape), others = core::elementCount(resolved);
    if (others == 0 || size % others != 0)
      fail<ValueError>("reshape: cannot turn shape ", from.shape, " into ", shape);
    *unknown = size / others;
  }
  return resolved;
}

Array reshape(const Array &a, const Shape &shape, std::string_view order) {
  if (order == "F") {
    Shape reversed = shape;
    std::ranges::reverse(reversed);
    return a.T().reshape(reversed).T();
  }
  if (order != "C")
    fail<TypeError>(R"(reshape: the order must be "C" or "F", since layouts are tnp's own; got ")",
                    order, '"');
  return bind(core::Reshape{resolveShape(a.spec(), shape)}, a);
}

Array ravel(const Array &a, std::string_view order) {
  const Array flat = reshape(a, a.size(), order);
  // Unlike `reshape`, NumPy's `ravel` gives no view that has gaps.
  return flat.is_contiguous() ? flat : tracing::unshared(flat);
}

Array transpose(const Array &a, const Axes &axes) {
  Dims order = normalizeAxes("transpose", axes, a.ndim());
  if (!Access::list(axes))
    std::ranges::reverse(order);
  return bind(core::Transpose{order}, a);
}

Array swapaxes(const Array &a, std::int64_t axis1, std::int64_t axis2) {
  Dims order = core::range(0, a.ndim());
  std::swap(order[normalizeAxis("swapaxes", axis1, a.ndim())],
            order[normalizeAxis("swapaxes", axis2, a.ndim())]);
  return bind(core::Transpose{order}, a);
}

static const Shape &listed(std::string_view function, const Axes &axes) {
  const std::optional<Shape> &list = Access::list(axes);
  if (!list)
    fail<TypeError>(function, ": needs an axis, or a list of them");
  return *list;
}

Array moveaxis(const Array &a, const Axes &source, const Axes &destination) {
  constexpr std::string_view kName = "moveaxis";
  if (listed(kName, source).size() != listed(kName, destination).size())
    fail<ValueError>(kName, ": needs a destination for each source");
  const Dims from = normalizeAxes(kName, source, a.ndim()),
             to = normalizeAxes(kName, destination, a.ndim());
  const auto thenOthers = [&](const Dims &axes) {
    return core::concat(axes, core::otherAxes(axes, a.ndim()));
  };
  return bind(
      core::Transpose{core::pick(thenOthers(from), core::inversePermutation(thenOthers(to)))}, a);
}

Array expand_dims(const Array &a, const Axes &axis) {
  Dims added =
      normalizeAxes("expand_dims", axis, a.ndim() + core::rankOf(listed("expand_dims", axis)));
  std::ranges::sort(added);
  Spec spec = a.spec();
  for (const std::int64_t position : added)
    spec.shape.insert(position, 1);
  core::checkSpec("expand_dims", spec);
  return reshape(a, spec.shape);
}

Array squeeze(const Array &a, const Axes &axis) {
  Dims dropped;
  for (const std::int64_t candidate : normalizeAxes("squeeze", axis, a.ndim())) {
    if (a.shape()[candidate] == 1)
      dropped.push_back(candidate);
    else if (Access::list(axis))
      fail<ValueError>("squeeze: axis ", candidate, " of ", a.shape(), " does not have extent 1");
  }
  return reshape(a, core::pick(a.shape(), core::otherAxes(dropped, a.ndim())));
}

Array broadcast_to(const Array &a, const Shape &shape) {
  checkBroadcastsTo("broadcast_to", a.shape(), shape);
  return asarray(conform("broadcast_to", a, {shape, a.dtype()}), a.dtype());
}

Array ascontiguousarray(const Array &a) {
  return tracing::makeRowMajor(a.ndim() == 0 ? ravel(a) : a);
}

Array asfortranarray(const Array &a) { return ascontiguousarray(a.T()).T(); }

Array matrix_transpose(const Array &x) { return x.mT(); }

Shape broadcast_shapes(const std::vector<Shape> &shapes) {
  Shape common;
  for (const Shape &shape : shapes)
    common = broadcastShapes("broadcast_shapes", common, shape);
  core::checkSpec("broadcast_shapes", {common, bool_});
  return common;
}

std::vector<Array> broadcast_arrays(const std::vector<Array> &arrays) {
  Shape common;
  for (const Array &array : arrays)
    common = broadcastShapes("broadcast_arrays", common, array.shape());
  return tree::map([&](const Array &array) { return broadcast_to(array, common); }, arrays);
}

Array atleast_1d(const Array &a) { return withRank(a, 1); }

Array atleast_2d(const Array &a) { return withRank(a, 2); }

Array atleast_3d(const Array &a) {
  return a.ndim() >= 3 ? tracing::placed(a) : withRank(a, 2)(ellipsis, newaxis);
}

Array rollaxis(const Array &a, std::int64_t axis, std::int64_t start) {
  axis = normalizeAxis("rollaxis", axis, a.ndim());
  if (start != a.ndim())
    start = normalizeAxis("rollaxis", start, a.ndim());
  return moveaxis(a, axis, axis < start ? start - 1 : start);
}

} // namespace tnp
