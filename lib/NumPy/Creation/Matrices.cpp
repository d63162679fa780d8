// Diagonals and triangles.
#include "tnp/matrices.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// Compares each element's row with its column, less `k`.
static Array byDiagonal(std::string_view function, Array (*compare)(const Array &, const Array &),
                        std::int64_t rows, std::int64_t columns, std::int64_t k) {
  core::checkSpec(function, {{rows, columns}, int64});
  // Narrow positions fill more lanes.
  const DType dtype = rows + columns < std::numeric_limits<std::int32_t>::max() ? int32 : int64;
  return compare((arange(rows, dtype) + std::clamp(k, -rows, columns))(slice(), newaxis),
                 arange(columns, dtype));
}

Array eye(std::int64_t n, std::optional<std::int64_t> m, std::int64_t k,
          std::optional<DType> dtype) {
  return astype(byDiagonal("eye", equal, n, m.value_or(n), k), dtype.value_or(float64));
}

Array identity(std::int64_t n, std::optional<DType> dtype) { return eye(n, n, 0, dtype); }

Array tri(std::int64_t n, std::optional<std::int64_t> m, std::int64_t k,
          std::optional<DType> dtype) {
  return astype(byDiagonal("tri", greater_equal, n, m.value_or(n), k), dtype.value_or(float64));
}

static Array triangle(std::string_view function, Array (*keeps)(const Array &, const Array &),
                      const Array &m, std::int64_t k) {
  requireRank(function, m, 1);
  const std::int64_t rows = m.shape()[std::max<std::int64_t>(m.ndim() - 2, 0)];
  return where(byDiagonal(function, keeps, rows, m.shape().back(), k), m, false);
}

Array tril(const Array &m, std::int64_t k) { return triangle("tril", greater_equal, m, k); }

Array triu(const Array &m, std::int64_t k) { return triangle("triu", less_equal, m, k); }

Array diagonal(const Array &a, std::int64_t offset, std::int64_t axis1, std::int64_t axis2) {
  requireRank("diagonal", a, 2);
  const Formula formula(a);
  const Dims pair = normalizeAxes("diagonal", {axis1, axis2}, a.ndim()),
             others = core::otherAxes(pair, a.ndim());
  const std::int64_t rows = a.shape()[pair[0]], columns = a.shape()[pair[1]];
  offset = std::clamp(offset, -rows, columns);
  const std::int64_t count =
      offset >= 0 ? std::min(rows, columns - offset) : std::min(rows + offset, columns);
  const std::int64_t first = offset >= 0 ? offset : -offset * columns;
  const Array matrices = bind(core::Transpose{core::concat(others, pair)}, a);
  // Unless each row follows the last in memory, flattening would copy them all.
  if (!matrices.is_contiguous() && count > 0)
    if (const Shape strides = matrices.memory().strides;
        strides[a.ndim() - 2] != columns * strides.back()) {
      const Array steps = arange(count);
      return matrices.at(ellipsis, steps + first / columns, steps + first % columns).get({"clip"});
    }
  const Array flat = matrices.reshape(core::concat(core::pick(a.shape(), others), rows * columns));
  return flat(ellipsis, slice(first, first + count * (columns + 1), columns + 1));
}

Array trace(const Array &a, std::int64_t offset, std::int64_t axis1, std::int64_t axis2,
            std::optional<DType> dtype) {
  return sum(diagonal(a, offset, axis1, axis2), -1, {.dtype = dtype});
}

Array diagflat(const Array &v, std::int64_t k) {
  core::checkSpec("diagflat", {{std::abs(k), std::abs(k)}, v.dtype()});
  const std::int64_t n = v.size() + std::abs(k);
  core::checkSpec("diagflat", {{n, n}, v.dtype()});
  return bind(core::Pad{n * n, k >= 0 ? k : -k * n, n + 1}, ravel(v)).reshape({n, n});
}

Array diag(const Array &v, std::int64_t k) {
  requireRank("diag", v, 1, 2);
  return v.ndim() == 1 ? diagflat(v, k) : diagonal(v, k);
}

std::vector<Array> diag_indices(std::int64_t n, std::int64_t ndim) {
  core::checkSpec(
      "diag_indices",
      {core::repeated(1, std::clamp<std::int64_t>(ndim, 0, core::kMaxRank + 1)), int64});
  return Arrays(std::max<std::int64_t>(ndim, 0), arange(n));
}

Array vander(const Array &x, std::optional<std::int64_t> n, bool increasing) {
  requireRank("vander", x, 1, 1);
  const Array factors = astype(x, promote_types(x.dtype(), int64))(slice(), newaxis);
  core::checkSpec("vander", {{x.size(), n.value_or(x.size())}, factors.dtype()});
  const Array powers = cumprod(where(arange(n.value_or(x.size())) == 0, 1, factors), 1);
  return increasing ? powers : powers(slice(), kBackwards);
}

} // namespace tnp
