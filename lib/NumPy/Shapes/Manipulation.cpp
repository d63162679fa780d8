// Changing an array's shape, axis order or dtype.
#include "tnp/manipulation.h"

#include "Core/ExtentScope.h"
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
  const auto need = [&](const core::Condition &condition) {
    require(condition, "reshape: cannot turn shape ", from.shape, " into ", shape);
  };
  Shape resolved = shape;
  std::optional<std::size_t> unknown;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!core::areIdentical(shape.extent(axis), -1))
      continue;
    if (std::exchange(unknown, axis))
      fail<ValueError>("reshape: only one extent can be -1, got ", shape);
    resolved.set(axis, 1);
  }
  // The type rule checks that case.
  if (!unknown && from.shape.is_static() && shape.is_static())
    return resolved;
  core::checkSpec("reshape", {resolved, from.dtype});
  if (unknown) {
    need(isUnequal(resolved.product(), 0));
    resolved.set(*unknown,
                 core::simplified(from.shape.product()) / core::simplified(resolved.product()));
  }
  need(isEqual(from.shape.product(), resolved.product()));
  return resolved;
}

Array reshape(const Array &a, const Shape &shape, std::string_view order) {
  if (order == "F") {
    Dims backwards = core::range(0, core::rankOf(shape));
    std::ranges::reverse(backwards);
    return a.T().reshape(core::pick(shape, backwards)).T();
  }
  if (order != "C")
    fail<TypeError>(R"(reshape: the order must be "C" or "F", since layouts are tnp's own; got ")",
                    order, '"');
  const core::Reshape to{resolveShape(a.spec(), shape)};
  if ((a.shape().is_static() && to.shape.is_static()) ||
      surelyEqual(countOf(a), to.shape.product()))
    return bind(to, a);
  return bind(to, fitted(bind(core::Reshape{countOf(a)}, a), to.shape.product()));
}

Array ravel(const Array &a, std::string_view order) {
  const Array flat = reshape(a, countOf(a), order);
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
  Shape shape = a.shape();
  for (const std::int64_t candidate : normalizeAxes("squeeze", axis, a.ndim())) {
    if (Access::list(axis))
      require(isEqual(shape.extent(candidate), 1), "squeeze: axis ", candidate, " of ", a.shape(),
              " does not have extent 1");
    else if (shape.extent(candidate) != 1)
      continue;
    dropped.push_back(candidate);
    shape.set(candidate, 1);
  }
  return reshape(fitted(a, shape), core::pick(shape, core::otherAxes(dropped, a.ndim())));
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
