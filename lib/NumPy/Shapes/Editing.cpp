// Inserts, deletes and resizes, by working out where each element comes from.
#include "tnp/editing.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// As int64 from 0 to `last`. A negative one counts back from `extent`.
static Array positionsOf(std::string_view function, const Array &obj, Extent extent, Extent last) {
  const Array given =
      integersOf<IndexError>(function, surelyEmpty(obj.shape()) ? astype(obj, int64) : obj);
  requireRange(given, -extent, last, abi::ErrorKind::Index,
               core::Message::of(function, ": index {} is out of range for ", extent, " elements"));
  return where(given < 0, given + extent, given);
}

Array insert(const Array &arr, const Numbers &obj, const Array &values,
             std::optional<std::int64_t> axis) {
  const Formula formula(arr);
  const auto [x, edited] = axisOrFlat("insert", arr, axis);
  requireRank("insert", obj, obj.dtype() == bool_ ? 1 : 0, 1);
  const Extent extent = x.extent(edited);
  Array places = ravel(
      positionsOf("insert", obj.dtype() == bool_ ? flatnonzero(obj) : Array(obj), extent, extent));
  Array added = withRank(conform("insert", values, {values.shape(), x.dtype()}), x.ndim());
  if (obj.ndim() == 0)
    added = moveaxis(added, 0, edited);
  if (isOne(countOf(places)))
    places = broadcast_to(places, added.extent(edited));
  // A stable sort puts each new element before the old one at its place.
  const Array sources = argsort(append(places, arange(extent)));
  return take(
      concatenate({broadcast_to(added, withExtent(x.shape(), edited, countOf(places))), x}, edited),
      sources, edited, {"clip"});
}

Array delete_(const Array &arr, const Numbers &obj, std::optional<std::int64_t> axis) {
  const Formula formula(arr);
  const auto [x, edited] = axisOrFlat("delete", arr, axis);
  const Extent extent = x.extent(edited);
  if (obj.dtype() == bool_) {
    const Shape shape = agreedShape(extent, obj.shape(), "delete: needs a mask of ", extent,
                                    " elements, got shape ", obj.shape());
    return along(fitted(x, edited, shape.extent(0)), edited, ~fitted(obj, shape));
  }
  const Array places = ravel(positionsOf("delete", obj, extent, extent - 1));
  if (!surelyEqual(countOf(places), 1))
    return along(x, edited, ones(extent, bool_).at(places).set(false));
  const Array kept = arange(max(extent - 1, 0));
  return take(x, kept + (kept >= places), edited, {"clip"});
}

Array resize(const Array &a, const Shape &new_shape) {
  const OperationScope scope(a);
  core::checkSpec("resize", {new_shape, a.dtype()});
  if (surelyEmpty(a.shape()))
    return zeros(new_shape, a.dtype());
  const Extent count = new_shape.product();
  const Array cycle = nonEmpty(ravel(a));
  return partAlong(tile(cycle, core::ceilDiv(count, countOf(cycle))), 0, 0, count)
      .reshape(new_shape);
}

Array trim_zeros(const Array &filt, std::string_view trim, const Axes &axis) {
  pickOption("trim_zeros", "trim", trim, {"fb", "bf", "f", "b"});
  Array kept = asarray(filt);
  for (const std::int64_t edited : normalizeAxes("trim_zeros", axis, filt.ndim())) {
    const Array used = flatnonzero(any(filt, Axes(core::otherAxes(edited, filt.ndim()))));
    const Extent extent = filt.extent(edited);
    ExtentSlice range;
    if (trim != "b")
      range.start = tracing::extentWithin(min(used, 0, {.initial = extent}), 0, extent);
    if (trim != "f")
      range.stop = tracing::extentWithin(max(used, 0, {.initial = -1}) + 1, 0, extent);
    kept = along(kept, edited, range);
  }
  return kept;
}

} // namespace tnp
