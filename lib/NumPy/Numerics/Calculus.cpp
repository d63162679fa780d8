// Differences, trapezoids and straight lines between samples.
#include "tnp/calculus.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// Along the last axis. Each is the slope of the parabola through three neighbours.
static Array slopesOf(const Array &f, const Array &spacing, std::int64_t edgeOrder) {
  const Extent count = f.extent(-1);
  require(isBelow(edgeOrder, count), "gradient: needs at least ", edgeOrder + 1,
          " points along each axis, got ", count);
  if (spacing.ndim() > 0)
    agreedShape(count, spacing.shape(), "gradient: needs a step or ", count,
                " coordinates, got shape ", spacing.shape());
  const Array steps = spacing.ndim() > 0 ? diff(asInexact(fitted(spacing, count)))
                                         : full(max(count - 1, 0), asInexact(spacing));
  const Array chords = diff(f) / steps, before = steps(slice(-1)),
              spans = before + steps(slice(1, {}));
  const Array bends = diff(chords) / spans;
  Array inner = (f(ellipsis, slice(2, {})) - f(ellipsis, slice(-2))) / spans;
  if (spacing.ndim() > 0) {
    // Between even coordinates the middle sample has no weight, even if it is not finite.
    const Array slopes = chords(ellipsis, slice(-1)) + bends * before;
    inner = where(all(steps == steps(0)) & ~isfinite(slopes), inner, slopes);
  }
  const auto edge = [&](Slice end, int direction) {
    return edgeOrder == 1 ? chords(ellipsis, end)
                          : chords(ellipsis, end) + bends(ellipsis, end) * steps(end) * direction;
  };
  const Array whole = concatenate({edge(slice(1), -1), inner, edge(slice(-1, {}), 1)}, -1);
  return astype(fitted(whole, f.shape()), f.dtype());
}

std::vector<Array> gradient(const Array &f, const std::vector<Array> &spacing,
                            const FiniteDifferenceOptions &options) {
  const Formula formula(f);
  const Dims axes = normalizeAxes("gradient", options.axis, f.ndim());
  if (!spacing.empty() && spacing.size() != axes.size() &&
      (spacing.size() > 1 || spacing[0].ndim() > 0))
    fail<TypeError>("gradient: needs one step, or a spacing for each of ", axes.size(), " axes");
  if (options.edge_order != 1 && options.edge_order != 2)
    fail<ValueError>("gradient: edge_order must be 1 or 2, got ", options.edge_order);
  Arrays slopes;
  for (const std::int64_t axis : axes) {
    const Array own = spacing.empty() ? 1 : spacing[slopes.size() % spacing.size()];
    slopes.push_back(
        moveaxis(slopesOf(moveaxis(asInexact(f), axis, -1), own, options.edge_order), -1, axis));
  }
  return slopes;
}

Array trapezoid(const Array &y, const std::optional<Array> &x, const Array &dx, std::int64_t axis) {
  const Formula formula(y);
  const std::int64_t own = normalizeAxis("trapezoid", axis, y.ndim());
  const Array widths = !x               ? dx
                       : x->ndim() == 1 ? lyingAlong(diff(*x), own, y.ndim())
                                        : diff(*x, 1, axis);
  return sum(widths * (along(y, own, slice(1, {})) + along(y, own, slice(-1))) / 2.0, axis);
}

Array interp(const Array &x, const Array &xp, const Array &fp, const InterpOptions &options) {
  const Formula formula(x);
  return asOneOperation("interp", [&] {
    const bool areVectors = xp.ndim() == 1 && fp.ndim() == 1;
    for (const core::Condition &need :
         {isBelow(0, areVectors ? countOf(xp) : 0), isEqual(countOf(xp), countOf(fp))})
      require(need, "interp: needs two vectors of one length that are not empty, got shapes ",
              xp.shape(), " and ", fp.shape());
    const Extent count = simplerOf(countOf(xp), countOf(fp));
    requireReal("interp", promote_types(x.dtype(), xp.dtype()));
    const Array at = asarray(x, float64), knots = asarray(fitted(xp, count), float64),
                values = asarray(fitted(fp, count), promote_types(fp.dtype(), float64));
    if (options.period) {
      check(*options.period != 0, "interp: the period cannot be 0");
      const Array period = abs(*options.period), inOne = knots % period,
                  places = arange(-1, count + 1);
      const Array order = argsort(inOne)(places % Array(count));
      return interp(at % period, inOne(order) + floor_divide(places, count) * period,
                    values(order));
    }
    const Array piece = clip(searchsorted(knots, at, "right") - 1, 0, Array(max(count - 2, 0)));
    const auto end = [&](const Array &of, int which) {
      return take(of, piece + which, 0, {"clip"});
    };
    const Array from = end(knots, 0), width = end(knots, 1) - from, low = end(values, 0),
                high = end(values, 1);
    const Array isInside = (at >= knots(0)) & (at <= knots(-1)), isFlat = low == high;
    const Array slope = (high - low) / where(width == 0, 1, width);
    const Array rising = low + slope * where((isInside & isfinite(from)) | isnan(at), at - from, 0);
    // At the last knot and beside an infinite value, an end stands in for the line.
    const Array fallback =
        where(at == end(knots, 1), high,
              where((at == from) | isFlat, low, where(isinf(from), high, low + high)));
    const Array inside =
        where(isnan(at) | (isfinite(rising) & isfinite(from) & (at < knots(-1))), rising, fallback);
    return where(at < knots(0), options.left.value_or(values(0)),
                 where(at > knots(-1), options.right.value_or(values(-1)), inside));
  });
}

Array diff(const Array &a, std::int64_t n, std::int64_t axis, const DiffOptions &options) {
  if (n < 0)
    fail<ValueError>("diff: the order cannot be negative, got ", n);
  if (n == 0)
    return tracing::placed(a);
  axis = normalizeAxis("diff", axis, a.ndim());
  Arrays parts;
  for (const std::optional<Array> &part : {options.prepend, std::optional(a), options.append})
    if (part)
      parts.push_back(part->ndim() == 0 ? full(withExtent(a.shape(), axis, 1), *part) : *part);
  Array x = parts.size() > 1 ? concatenate(parts, axis) : a;
  for (; n > 0 && !surelyEqual(x.extent(axis), 0); --n)
    x = (x.dtype() == bool_ ? not_equal : subtract)(along(x, axis, slice(1, {})),
                                                    along(x, axis, slice(-1)));
  return x;
}

Array ediff1d(const Array &ary, const std::optional<Array> &to_end,
              const std::optional<Array> &to_begin) {
  const Array flat = ravel(ary), none = flat(slice(0));
  return concatenate(
      {to_begin.value_or(none), flat(slice(1, {})) - flat(slice(-1)), to_end.value_or(none)},
      std::nullopt, ary.dtype());
}

} // namespace tnp
