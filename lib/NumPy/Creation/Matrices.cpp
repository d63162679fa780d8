// Diagonals and triangles.
#include "tnp/matrices.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// Compares each element's row with its column, less `k`.
static Array byDiagonal(std::string_view function, Array (*compare)(const Array &, const Array &),
                        Extent rows, Extent columns, Extent k) {
  core::checkSpec(function, {{rows, columns}, int64});
  // Narrow positions fill more lanes.
  const DType dtype =
      surely(isBelow(rows + columns, std::numeric_limits<std::int32_t>::max())) ? int32 : int64;
  // No sum overflows after that, nor does one with an extent that is known only at run time.
  if (k.is_static())
    k = std::clamp(k.value(), -core::rangeOf(rows).highest, core::rangeOf(columns).highest);
  else if (dtype == int32)
    k = core::clamped(k, -rows, columns);
  return compare(expand_dims(arange(rows, dtype) + Array(k), 1), arange(columns, dtype));
}

Array eye(ExtentLike n, std::optional<ExtentLike> m, ExtentLike k, std::optional<DType> dtype) {
  return astype(byDiagonal("eye", equal, n, m.value_or(n), k), dtype.value_or(float64));
}

Array identity(ExtentLike n, std::optional<DType> dtype) { return eye(n, n, 0, dtype); }

Array tri(ExtentLike n, std::optional<ExtentLike> m, ExtentLike k, std::optional<DType> dtype) {
  return astype(byDiagonal("tri", greater_equal, n, m.value_or(n), k), dtype.value_or(float64));
}

static Array triangle(std::string_view function, Array (*keeps)(const Array &, const Array &),
                      const Array &m, Extent k) {
  requireRank(function, m, 1);
  const Extent rows = m.extent(std::max<std::int64_t>(m.ndim() - 2, 0));
  return where(byDiagonal(function, keeps, rows, m.extent(-1), k), m, false);
}

Array tril(const Array &m, ExtentLike k) { return triangle("tril", greater_equal, m, k); }

Array triu(const Array &m, ExtentLike k) { return triangle("triu", less_equal, m, k); }

Array diagonal(const Array &a, std::int64_t offset, std::int64_t axis1, std::int64_t axis2) {
  requireRank("diagonal", a, 2);
  const Formula formula(a);
  const Dims pair = normalizeAxes("diagonal", {axis1, axis2}, a.ndim()),
             others = core::otherAxes(pair, a.ndim());
  const Extent rows = a.extent(pair[0]), columns = a.extent(pair[1]);
  offset = std::clamp(offset, -core::rangeOf(rows).highest, core::rangeOf(columns).highest);
  const std::int64_t firstRow = std::max<std::int64_t>(-offset, 0),
                     firstColumn = std::max<std::int64_t>(offset, 0);
  const Extent count = max(min(rows - firstRow, columns - firstColumn), 0);
  const Array matrices = bind(core::Transpose{core::concat(others, pair)}, a);
  const auto gathered = [&] {
    const Array steps = arange(count);
    return matrices.at(ellipsis, steps + firstRow, steps + firstColumn).get({"clip"});
  };
  // The step of a slice is a number.
  if (!columns.is_static())
    return gathered();
  // Unless each row follows the last in memory, flattening would copy them all.
  if (!matrices.is_contiguous() && count > 0)
    if (const Shape strides = matrices.memory().strides;
        strides[a.ndim() - 2] != columns * strides.back())
      return gathered();
  const Array flat = matrices.reshape(core::concat(core::pick(a.shape(), others), rows * columns));
  return partAlong(flat, flat.ndim() - 1,
                   surelyEqual(count, 0) ? 0 : (firstRow * columns) + firstColumn, count,
                   columns.value() + 1);
}

Array trace(const Array &a, std::int64_t offset, std::int64_t axis1, std::int64_t axis2,
            std::optional<DType> dtype) {
  return sum(diagonal(a, offset, axis1, axis2), -1, {.dtype = dtype});
}

Array diagflat(const Array &v, std::int64_t k) {
  core::checkSpec("diagflat", {{std::abs(k), std::abs(k)}, v.dtype()});
  const Extent n = countOf(v) + std::abs(k);
  core::checkSpec("diagflat", {{n, n}, v.dtype()});
  if (n.is_static())
    return bind(core::Pad{n * n, k >= 0 ? k : -k * n, n + 1}, ravel(v)).reshape({n, n});
  // The step of a pad is a number.
  const Array byRow = bind(core::Pad{n, std::max<std::int64_t>(-k, 0), 1}, ravel(v));
  return where(eye(n, n, k, bool_), expand_dims(byRow, 1), zeros({}, v.dtype()));
}

Array diag(const Array &v, std::int64_t k) {
  requireRank("diag", v, 1, 2);
  return v.ndim() == 1 ? diagflat(v, k) : diagonal(v, k);
}

std::vector<Array> diag_indices(ExtentLike n, std::int64_t ndim) {
  core::checkSpec(
      "diag_indices",
      {core::repeated(1, std::clamp<std::int64_t>(ndim, 0, core::kMaxRank + 1)), int64});
  return Arrays(std::max<std::int64_t>(ndim, 0), arange(Extent(n)));
}

Array vander(const Array &x, std::optional<ExtentLike> n, bool increasing) {
  requireRank("vander", x, 1, 1);
  const Array factors = astype(x, promote_types(x.dtype(), int64))(slice(), newaxis);
  const Extent columns = n.value_or(x.extent(0));
  core::checkSpec("vander", {{x.extent(0), columns}, factors.dtype()});
  const Array powers = cumprod(where(arange(columns) == 0, 1, factors), 1);
  return increasing ? powers : powers(slice(), kBackwards);
}

} // namespace tnp
