// Converts between extents and the arrays that hold them.
#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/TracedExtents.h"

namespace tnp {
using namespace tracing;

Extent::Extent(const Array &integer) : Extent(TracedExtents::of(integer)) {}

Array Array::of_extent(Extent extent) {
  extent = core::simplified(extent);
  if (extent.is_static() || !Trace::current())
    return constant(extent.value(), {{}, int64}, /*weak=*/true);
  return bindAll(core::ExtentValue{extent}, {}, /*weak=*/true);
}

Extent Array::extent(std::int64_t axis) const {
  if (axis < -ndim() || axis >= ndim())
    core::fail<IndexError>("extent: axis ", axis, " is out of range for shape ", shape());
  return shape().extent(axis < 0 ? axis + ndim() : axis);
}

Extent tracing::extentWithin(const Array &integer, Extent lowest, Extent highest) {
  return core::clamped(Extent(integer), lowest, highest);
}

} // namespace tnp

tnp::Index::Item tnp::Index::item_of(const ExtentSlice &range) {
  if (!range.start.value_or(0).is_static() || !range.stop.value_or(0).is_static() ||
      !range.step.is_static())
    return range;
  const auto valueOf = [](const std::optional<Extent> &bound) {
    return bound ? std::optional(bound->value()) : std::nullopt;
  };
  return Slice{valueOf(range.start), valueOf(range.stop), range.step.value()};
}
