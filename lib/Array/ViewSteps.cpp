// Layouts whose extents or starts are known only at run time, and so are kept as steps.
#include "Array/ViewSteps.h"

#include "Core/Conditions.h"

#include <bit>

namespace tnp::arrays {
using core::Dims;
using core::surelyEqual;

namespace {

using Equality = bool (*)(Extent, Extent);

/// Whether the two are equal in every call that the trace serves. An axis that tnp has opened by
/// itself must behave as its number would, so that takes a guard.
bool areAlwaysEqual(Extent a, Extent b) {
  return surelyEqual(a, b) || (core::mayBroadcast(a) && core::mayBroadcast(b) && a == b);
}

/// Gives the axes of `shape` from `first` up to `last` the strides of one run of elements, if the
/// axes of `view` from `ownFirst` up to `ownLast` are one.
bool regroup(const Layout &view, std::size_t ownFirst, std::size_t ownLast, const Shape &shape,
             std::size_t first, std::size_t last, Equality areEqual, Dims &strides) {
  std::optional<Extent> innermost;
  Extent length = 1;
  for (std::size_t axis = ownLast; axis-- > ownFirst; length *= view.spec.shape.extent(axis)) {
    const Extent stride = view.strides.extent(axis), extent = view.spec.shape.extent(axis);
    if (innermost && surelyEqual(stride, *innermost * length))
      continue;
    if (areEqual(extent, 1))
      continue;
    if (innermost && !areEqual(stride, *innermost * length))
      return false;
    innermost = innermost.value_or(stride);
  }
  Extent stride = innermost.value_or(1);
  for (std::size_t axis = last; axis-- > first; stride *= shape.extent(axis))
    strides.set(axis, stride);
  return true;
}

/// NumPy's rule. From the innermost axis out, both shapes are cut into the shortest groups of axes
/// that have as many elements, and each group of the view must be one run. Unlike the rule for
/// numbers it divides nothing, since an extent may be 0.
std::optional<Dims> stridesAfterReshape(const Layout &view, const Shape &shape, Equality areEqual) {
  const Shape &own = view.spec.shape;
  Dims strides = core::repeated(1, core::rankOf(shape));
  for (std::size_t ownLast = own.size(), last = shape.size(); ownLast > 0 && last > 0;) {
    const auto [ownFirst, first] = [&]() -> std::pair<std::size_t, std::size_t> {
      for (std::size_t from = ownLast; from-- > 0;)
        for (std::size_t to = last + 1; to-- > 0;)
          if (surelyEqual(core::sublist(own, from, ownLast).product(),
                          core::sublist(shape, to, last).product()))
            return {from, to};
      return {0, 0};
    }();
    if (!regroup(view, ownFirst, ownLast, shape, first, last, areEqual, strides))
      return std::nullopt;
    ownLast = ownFirst;
    last = first;
  }
  return strides;
}

std::optional<Dims> stridesAfterReshape(const Layout &view, const Shape &shape) {
  if (core::surelyEmpty(shape))
    return core::denseStrides(shape);
  std::optional<Dims> proved = stridesAfterReshape(view, shape, surelyEqual);
  return proved ? std::move(proved) : stridesAfterReshape(view, shape, areAlwaysEqual);
}

/// The one slice that takes what `inner` takes of the result of `outer`.
core::StridedSlice composed(const core::StridedSlice &outer, core::StridedSlice inner) {
  for (std::size_t axis = 0; axis < inner.shape.size(); ++axis) {
    inner.starts.set(axis,
                     outer.starts.extent(axis) + (inner.starts.extent(axis) * outer.steps[axis]));
    // A step beyond the longest axis is never taken, and must not overflow.
    inner.steps[axis] = static_cast<std::int64_t>(std::clamp<__int128_t>(
        __int128_t{inner.steps[axis]} * outer.steps[axis], -core::kMaxExtent, core::kMaxExtent));
  }
  return inner;
}

/// Calls `visit` on each list of numbers in a view primitive.
void forEachList(auto &primitive, const auto &visit) {
  if (auto *slice = std::get_if<core::StridedSlice>(&primitive)) {
    visit(slice->shape), visit(slice->starts), visit(slice->steps);
  } else if (auto *broadcast = std::get_if<core::Broadcast>(&primitive)) {
    visit(broadcast->shape), visit(broadcast->axes);
  } else if (auto *reshape = std::get_if<core::Reshape>(&primitive)) {
    visit(reshape->shape);
  } else if (auto *transpose = std::get_if<core::Transpose>(&primitive)) {
    visit(transpose->permutation);
  }
}

} // namespace

bool isStatic(const core::Primitive &primitive) {
  bool holdsNumbers = true;
  forEachList(primitive, [&](const Dims &list) { holdsNumbers &= list.is_static(); });
  return holdsNumbers;
}

bool takesAll(const core::StridedSlice &slice, const Shape &shape) {
  return surelyEqual(slice.shape, shape) && slice.steps == core::repeated(1, core::rankOf(shape));
}

std::optional<Layout> afterStep(const Layout &view, const core::Primitive &primitive) {
  Layout next{view.spec, view.strides, 0};
  if (const auto *slice = std::get_if<core::StridedSlice>(&primitive)) {
    if (takesAll(*slice, view.spec.shape))
      return view;
    // A write then changes just its own elements, and not all of those of the outer slice.
    if (const auto *outer =
            view.step ? std::get_if<core::StridedSlice>(&view.step->primitive) : nullptr)
      return afterStep(view.step->parent, composed(*outer, *slice));
    next.spec.shape = slice->shape;
    for (std::size_t axis = 0; axis < next.strides.size(); ++axis)
      next.strides.set(axis, view.strides.extent(axis) * slice->steps[axis]);
  } else if (const auto *reshape = std::get_if<core::Reshape>(&primitive)) {
    if (surelyEqual(reshape->shape, view.spec.shape))
      return view;
    std::optional<Dims> strides = stridesAfterReshape(view, reshape->shape);
    if (!strides)
      return std::nullopt;
    next.spec.shape = reshape->shape;
    next.strides = std::move(*strides);
  } else if (const auto *transpose = std::get_if<core::Transpose>(&primitive)) {
    next.spec.shape = core::pick(view.spec.shape, transpose->permutation);
    next.strides = core::pick(view.strides, transpose->permutation);
  } else if (const auto *broadcast = std::get_if<core::Broadcast>(&primitive)) {
    next.spec.shape = broadcast->shape;
    next.strides = core::repeated(0, core::rankOf(broadcast->shape));
    for (std::size_t axis = 0; const std::int64_t to : broadcast->axes) {
      if (!surelyEqual(view.spec.shape.extent(axis), 1))
        next.strides.set(to, view.strides.extent(axis));
      ++axis;
    }
  } else if (const auto *bitcast = std::get_if<core::Bitcast>(&primitive)) {
    next.spec.dtype = bitcast->dtype;
  } else if (std::holds_alternative<core::Part>(primitive)) {
    next.spec.dtype = core::realOf(view.spec.dtype);
    for (std::size_t axis = 0; axis < next.strides.size(); ++axis)
      next.strides.set(axis, view.strides.extent(axis) * 2);
  } else {
    const auto *copy = std::get_if<core::Copy>(&primitive);
    return copy && !copy->dense ? std::optional(view) : std::nullopt;
  }
  next.step = std::make_shared<const Layout::Step>(Layout::Step{view, primitive});
  return next;
}

bool isAlwaysRowMajor(const Layout &view) {
  Extent expected = 1;
  for (std::size_t axis = view.strides.size(); axis-- > 0;) {
    const Extent stride = view.strides.extent(axis), extent = view.spec.shape.extent(axis);
    if (!surelyEqual(stride, expected) && !areAlwaysEqual(extent, 1) &&
        !areAlwaysEqual(stride, expected))
      return areAlwaysEqual(view.spec.shape.product(), 0);
    expected *= extent;
  }
  return true;
}

const Layout &baseOf(const Layout &view) {
  const Layout *base = &view;
  while (base->step)
    base = &base->step->parent;
  return *base;
}

Layout replayed(const Layout &view, const Layout &base, const ExtentMap &map) {
  if (!view.step)
    return base;
  core::Primitive primitive = view.step->primitive;
  if (map)
    forEachList(primitive, [&](Dims &list) { list = mapped(list, map); });
  std::optional<Layout> next = replayed(view.step->parent, base, map).after(primitive);
  TNP_ASSERT(next, "what is a view for all extents is one for these");
  return std::move(*next); // NOLINT(bugprone-unchecked-optional-access): asserted
}

Shape mapped(Shape shape, const ExtentMap &map) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape.set(axis, map(shape.extent(axis)));
  return shape;
}

Layout mapped(const Layout &view, const ExtentMap &map) {
  const Layout &base = baseOf(view);
  return replayed(
      view, base.isStatic() ? base : Layout::whole({mapped(base.spec.shape, map), base.spec.dtype}),
      map);
}

void appendKey(const Layout &view, std::vector<std::int64_t> &key) {
  const auto append = [&](const Dims &list) {
    key.push_back(core::rankOf(list));
    // Equal terms have one address.
    for (const Extent extent : list.extents())
      key.insert(key.end(), {core::constantOf(extent),
                             std::bit_cast<std::int64_t>(detail::Access::terms(extent))});
  };
  append(view.spec.shape);
  append(view.strides);
  key.insert(key.end(), {static_cast<std::int64_t>(view.spec.dtype), view.offset});
  if (!view.step)
    return key.push_back(-1);
  const core::Primitive &primitive = view.step->primitive;
  const auto *part = std::get_if<core::Part>(&primitive);
  key.insert(key.end(), {static_cast<std::int64_t>(primitive.index()), part && part->imaginary});
  forEachList(primitive, append);
  appendKey(view.step->parent, key);
}

} // namespace tnp::arrays
