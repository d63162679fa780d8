// Flipping, rolling and repeating.
#include "tnp/rearranging.h"

#include "NumPy/Indexing/Positions.h"

namespace tnp {

using namespace numpy;

Array flip(const Array &m, const Axes &axis) {
  core::StridedSlice window{m.shape(), core::repeated(0, m.ndim()), core::repeated(1, m.ndim())};
  for (const std::int64_t flipped : normalizeAxes("flip", axis, m.ndim())) {
    window.starts.set(flipped, m.extent(flipped) - 1);
    window.steps[flipped] = -1;
  }
  // NumPy indexes, so it makes a scalar of an array of no axes.
  return m.ndim() == 0 ? tracing::unshared(bind(window, m)) : bind(window, m);
}

Array fliplr(const Array &m) { return flip(m, 1); }

Array flipud(const Array &m) { return flip(m, 0); }

Array rot90(const Array &m, std::int64_t k, const Axes &axes) {
  const Dims plane = normalizeAxes("rot90", axes, m.ndim());
  if (plane.size() != 2)
    fail<ValueError>("rot90: needs two axes, got ", plane);
  if (k % 2 == 0)
    return k % 4 == 0 ? tracing::placed(m) : flip(m, axes);
  return swapaxes(flip(m, plane[(k & 3) == 1 ? 1 : 0]), plane[0], plane[1]);
}

/// From 0 to `extent`: how many elements `shift` takes around the end, unless it is traced.
static std::optional<Extent> turnOf(const Array &shift, Extent extent) {
  if (extent.is_static()) {
    const auto known = tracing::knownValueOf(wrapped("roll", shift, extent.value()));
    return known ? std::optional(Extent(*known)) : std::nullopt;
  }
  const std::optional<Array> known = tracing::knownValueOf(integersOf("roll", shift));
  if (!known || abs(astype(*known, float64)) > core::kMaxExtent)
    return std::nullopt;
  const auto places = known->item<std::int64_t>();
  // A step to a neighbour, as in a stencil, needs no division.
  if (std::abs(places) <= 1)
    return places < 0 ? max(extent - 1, 0) : min(extent, places);
  return core::clamped(places % extent, 0, extent);
}

static Array rollAlong(const Array &a, const Array &shift, std::int64_t axis) {
  const Extent extent = a.extent(axis);
  if (surelyEqual(extent, 0))
    return a;
  if (const std::optional<Extent> turn = turnOf(shift, extent))
    return bind(core::Concat{axis}, partAlong(a, axis, extent - *turn, *turn),
                partAlong(a, axis, 0, extent - *turn));
  const Array sources = arange(extent) - wrapped("roll", shift, extent);
  return take(a, where(sources < 0, sources + Array(extent), sources), axis, {"clip"});
}

Array roll(const Array &a, const Numbers &shift, const Axes &axis) {
  const OperationScope scope(std::array<const Array *, 2>{&a, &shift});
  const std::optional<Shape> &axes = Access::list(axis);
  if (!axes)
    return roll(ravel(a), shift, 0).reshape(a.shape());
  requireRank("roll", shift, 0, 1);
  const Array &shifts = shift;
  const Shape count = broadcastShapes("roll", shift.shape(), axes->size());
  Array rolled = a;
  for (std::int64_t i = 0; i < count[0]; ++i)
    rolled = rollAlong(rolled, shift.ndim() == 0 ? shifts : shifts(i % shifts.size()),
                       normalizeAxis("roll", (*axes)[i % axes->size()], a.ndim()));
  return tracing::unshared(rolled);
}

Array tile(const Array &a, const Shape &reps) {
  const Array whole = tracing::unshared(withRank(a, core::rankOf(reps)));
  const Dims counts = core::concat(core::repeated(1, whole.ndim() - core::rankOf(reps)), reps);
  core::Broadcast repeated;
  for (std::int64_t axis = 0; axis < whole.ndim(); ++axis) {
    if (!surelyEqual(counts.extent(axis), 1))
      repeated.shape.push_back(counts.extent(axis));
    repeated.axes.push_back(core::rankOf(repeated.shape));
    repeated.shape.push_back(whole.extent(axis));
  }
  core::checkSpec("tile", {repeated.shape, a.dtype()});
  Shape shape = whole.shape();
  for (std::int64_t axis = 0; axis < whole.ndim(); ++axis)
    shape.set(axis, shape.extent(axis) * counts.extent(axis));
  return bind(repeated, whole).reshape(shape);
}

/// Where the copies of each element end, and how many there are in all.
static std::pair<Array, Extent> endsOfRepeats(const Array &counts) {
  if (const std::optional<Array> known = tracing::knownValueOf(counts)) {
    std::vector<std::int64_t> ends = known->to_vector<std::int64_t>();
    if (std::ranges::any_of(ends, [](std::int64_t count) { return count < 0; }))
      fail<ValueError>("repeat: a count cannot be negative");
    std::int64_t total = 0;
    for (std::int64_t &end : ends) {
      if (__builtin_add_overflow(total, end, &total))
        fail<ValueError>("repeat: the result is too big");
      end = total;
    }
    return {asarray(ends), total};
  }
  check(counts >= 0, "repeat: a count cannot be negative");
  // The first end that is too big is negative, if it has overflowed.
  Array ends = cumsum(counts);
  requireRange(ends, 0, core::kMaxExtent, abi::ErrorKind::Value, "repeat: the result is too big");
  return {std::move(ends), tracing::extentWithin(sum(counts), 0, core::kMaxExtent)};
}

Array repeat(const Array &a, const Numbers &repeats, std::optional<std::int64_t> axis) {
  const OperationScope scope(std::array<const Array *, 2>{&a, &repeats});
  const auto [x, repeatedAxis] = axisOrFlat("repeat", a, axis);
  const Extent extent = x.extent(repeatedAxis);
  const Array counts =
      integersOf("repeat", surelyEmpty(repeats.shape()) ? arange(0) : Array(repeats));
  checkBroadcastsTo("repeat", repeats.shape(), extent);
  if (core::mayBroadcast(countOf(counts)) && countOf(counts) == 1) {
    const Extent count = extentsOf("repeat", counts).extent(0);
    require(isAtMost(0, count), "repeat: a count cannot be negative");
    Shape shape = x.shape();
    shape.insert(repeatedAxis + 1, max(count, 0));
    return broadcast_to(expand_dims(tracing::unshared(x), repeatedAxis + 1), shape)
        .reshape(withExtent(x.shape(), repeatedAxis, extent * max(count, 0)));
  }
  // Each element's first place gets a mark, and counting the marks gives each place's element.
  const auto [ends, total] = endsOfRepeats(counts);
  return take(x, cumsum(zeros(total + 1, int64).at(ends).add(1))(slice(total)), repeatedAxis,
              {"clip"});
}

} // namespace tnp
