// Ranks, pseudoinverses and least squares. Like NumPy's, they compute in double precision, on which
// the default tolerances rely.
#include "NumPy/Linalg/Operands.h"

namespace tnp::linalg {

static Array widened(const Array &a) { return astype(a, promote_types(a.dtype(), float64)); }

/// `tol` and `rtol` have the shape of the batch.
static Array isKept(const Array &s, const Array &tol, const Array &rtol) {
  return s > asColumn(maximum(tol, rtol * max(s, -1, {.initial = 0})));
}

static std::pair<Array, Array> tolerancesFor(const Array &a, const RankOptions &options) {
  const double rounding =
      finfo(a.dtype()).eps * static_cast<double>(std::max(rowsOf(a), columnsOf(a)));
  return {astype(options.tol.value_or(0), float64),
          astype(options.rtol.value_or(options.tol ? 0 : rounding), float64)};
}

Array matrix_rank(const Array &a, const RankOptions &options) {
  const Formula formula(a);
  if (a.ndim() < 2)
    return astype(any(a), int64);
  const Array x = matricesOf("matrix_rank", a);
  const auto [tol, rtol] = tolerancesFor(x, options);
  return count_nonzero(isKept(svdvals(widened(x)), tol, rtol), -1);
}

/// The pseudoinverse as two factors, and the singular values.
static std::array<Array, 3> inverseFactors(const Array &a, const Array &tol, const Array &rtol) {
  const auto [u, s, vh] = svd(a, false);
  return {adjoint(vh) * asRow(where(isKept(s, tol, rtol), 1 / s, 0)), adjoint(u), s};
}

/// Golub and Pereyra's, which holds while the rank stays, even if singular values repeat.
static Array inverseTangent(const Array &a, const Array &p, const Array &da) {
  const Array left = matmul(adjoint(p), adjoint(da)), right = matmul(adjoint(da), adjoint(p));
  return matmul(p, left - matmul(matmul(left, a) + da, p)) +
         matmul(right - matmul(p, matmul(a, right)), p);
}

static Array pseudoinverse(const Array &a, const Array &tol, const Array &rtol) {
  using Arguments = std::tuple<Array, Array, Array>;
  const auto value = [](const Array &x, const Array &absolute, const Array &relative) {
    const auto factors = inverseFactors(x, absolute, relative);
    return matmul(factors[0], factors[1]);
  };
  const auto rule = [](const Arguments &primals, const Arguments &tangents) {
    const Array p = std::apply(pseudoinverse, primals);
    return std::pair(p, inverseTangent(std::get<0>(primals), p, std::get<0>(tangents)));
  };
  static const auto kWithRule = custom_jvp(value, rule);
  return kWithRule(a, tol, rtol);
}

Array pinv(const Array &a, const PinvOptions &options) {
  const Formula formula(a);
  const Array x = matricesOf("pinv", a);
  const auto [tol, rtol] = tolerancesFor(x, {.rtol = options.rtol});
  return astype(pseudoinverse(widened(x), tol, rtol), x.dtype());
}

/// The solution and the singular values. Applying the factors in turn keeps the residual small.
static std::pair<Array, Array> closest(const Array &a, const Array &b, const Array &rtol) {
  using Arguments = std::tuple<Array, Array, Array>;
  const auto value = [](const Array &x, const Array &sides, const Array &relative) {
    const auto [left, right, s] = inverseFactors(x, 0.0, relative);
    return std::pair(matmul(left, matmul(right, sides)), s);
  };
  const auto rule = [](const Arguments &primals, const Arguments &tangents) {
    const auto &[x, sides, relative] = primals;
    const Array &dx = std::get<0>(tangents), p = pseudoinverse(x, zeros({}), relative);
    const auto [u, s, vh] = svd(x, false);
    return std::pair(
        closest(x, sides, relative),
        std::pair(matmul(inverseTangent(x, p, dx), sides) + matmul(p, std::get<1>(tangents)),
                  real(vecdot(u, matmul(dx, adjoint(vh)), -2))));
  };
  static const auto kWithRule = custom_jvp(value, rule);
  return kWithRule(a, b, rtol);
}

LstsqResult lstsq(const Array &a, const Array &b, std::optional<double> rcond) {
  const Formula formula(a);
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || b.shape()[0] != rowsOf(a))
    fail<LinAlgError>(
        "lstsq: needs a matrix, and a vector or a matrix of as many rows; got shapes ", a.shape(),
        " and ", b.shape());
  const DType dtype = commonType("lstsq", a, b);
  const Array x = widened(astype(a, dtype)),
              sides = astype(b.ndim() == 1 ? asColumn(b) : b, x.dtype());
  if (rcond && *rcond < 0)
    rcond = finfo(float64).eps / 2;
  const Array rtol = tolerancesFor(x, {.rtol = rcond}).second;
  const auto [solution, s] = closest(x, sides, rtol);
  const Array rank = astype(count_nonzero(isKept(s, 0.0, rtol)), int32),
              miss = matmul(x, solution) - sides;
  const bool hasResiduals = rowsOf(a) > columnsOf(a) && !isKnownToHold(rank < columnsOf(a));
  return {astype(b.ndim() == 1 ? solution(ellipsis, 0) : solution, dtype),
          astype(hasResiduals ? real(vecdot(miss, miss, 0)) : zeros(0), core::realOf(dtype)), rank,
          astype(s, core::realOf(dtype))};
}

} // namespace tnp::linalg
