// Inserts, deletes and resizes, by working out where each element comes from.
#include "tnp/editing.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// As int64 from 0 to `last`. A negative one counts back from `extent`.
static Array positionsOf(std::string_view function, const Array &obj, std::int64_t extent,
                         std::int64_t last) {
  const Array given = integersOf<IndexError>(function, obj.size() == 0 ? astype(obj, int64) : obj);
  requireRange(given, -extent, last, abi::ErrorKind::Index,
               core::text(function, ": index {} is out of range for ", extent, " elements"));
  return where(given < 0, given + extent, given);
}

Array insert(const Array &arr, const Numbers &obj, const Array &values,
             std::optional<std::int64_t> axis) {
  const Formula formula(arr);
  const auto [x, edited] = axisOrFlat("insert", arr, axis);
  requireRank("insert", obj, obj.dtype() == bool_ ? 1 : 0, 1);
  const std::int64_t extent = x.shape()[edited];
  Array places = ravel(
      positionsOf("insert", obj.dtype() == bool_ ? flatnonzero(obj) : Array(obj), extent, extent));
  Array added = withRank(conform("insert", values, {values.shape(), x.dtype()}), x.ndim());
  if (obj.ndim() == 0)
    added = moveaxis(added, 0, edited);
  if (places.size() == 1)
    places = broadcast_to(places, added.shape()[edited]);
  // A stable sort puts each new element before the old one at its place.
  const Array sources = argsort(append(places, arange(extent)));
  return take(
      concatenate({broadcast_to(added, withExtent(x.shape(), edited, places.size())), x}, edited),
      sources, edited, {"clip"});
}

Array delete_(const Array &arr, const Numbers &obj, std::optional<std::int64_t> axis) {
  const Formula formula(arr);
  const auto [x, edited] = axisOrFlat("delete", arr, axis);
  const std::int64_t extent = x.shape()[edited];
  if (obj.dtype() == bool_) {
    if (obj.shape() != Shape(extent))
      fail<ValueError>("delete: needs a mask of ", extent, " elements, got shape ", obj.shape());
    return along(x, edited, ~obj);
  }
  const Array places = ravel(positionsOf("delete", obj, extent, extent - 1));
  if (places.size() != 1)
    return along(x, edited, ones(extent, bool_).at(places).set(false));
  const Array kept = arange(extent - 1);
  return take(x, kept + (kept >= places), edited, {"clip"});
}

Array resize(const Array &a, const Shape &new_shape) {
  const OperationScope scope(a);
  core::checkSpec("resize", {new_shape, a.dtype()});
  const std::int64_t count = core::elementCount(new_shape);
  if (a.size() == 0)
    return zeros(new_shape, a.dtype());
  return tile(ravel(a), (count + a.size() - 1) / a.size())(slice(count)).reshape(new_shape);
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
