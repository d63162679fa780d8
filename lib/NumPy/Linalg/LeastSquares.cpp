// Ranks, pseudoinverses and least squares. Like NumPy's, they compute in double precision, on which
// the default tolerances rely.
#include "NumPy/Linalg/Rules.h"

namespace tnp::linalg {

static Array widened(const Array &a) { return asarray(a, promote_types(a.dtype(), float64)); }

/// Singular values up to this count as zero. `tol` and `rtol` have the shape of the batch.
static Array cutoffFor(const Array &s, const Array &tol, const Array &rtol) {
  return stop_gradient(asColumn(maximum(tol, rtol * max(s, -1, {.initial = 0}))));
}

static Array longerSideOf(const Array &left, const Array &right) {
  return astype(max(rowsOf(left), columnsOf(right)), float64);
}

static std::pair<Array, Array> tolerancesFor(const Array &a, const RankOptions &options) {
  const Array rounding = finfo(a.dtype()).eps * longerSideOf(a, a);
  return {astype(options.tol.value_or(0), float64),
          astype(options.rtol.value_or(options.tol ? 0 : rounding), float64)};
}

Array matrix_rank(const Array &a, const RankOptions &options) {
  const Formula formula(a);
  if (a.ndim() < 2)
    return astype(any(a), int64);
  const Array x = matricesOf("matrix_rank", a);
  const auto [tol, rtol] = tolerancesFor(x, options);
  const Array s = svdvals(widened(x));
  return count_nonzero(s > cutoffFor(s, tol, rtol), -1);
}

/// What the pseudoinverse of `factors` is computed from, none of which has a derivative: two
/// factors, and the cutoff, or 0 if that drops nothing but rounding errors.
static std::array<Array, 3> inverseParts(const SVDResult &factors, const Array &cutoff) {
  const auto [u, s, vh] = tree::map([](const Array &x) { return stop_gradient(x); }, factors);
  const Array longer = longerSideOf(u, vh);
  const Array rounding = cutoffFor(s, 0.0, kRoundingMargin * finfo(s.dtype()).eps * longer),
              truncates = (cutoff > rounding) & any(s <= cutoff, -1, {.keepdims = true});
  return {adjoint(vh) * asRow(where(s > cutoff, 1 / s, 0)), adjoint(u),
          where(truncates, cutoff, 0)};
}

/// Golub and Pereyra's tangent of the pseudoinverse `p`, which holds while the rank stays, even if
/// singular values repeat. Each square that it forms has the shorter side.
static Array inverseTangent(const Array &a, const Array &p, const Array &da) {
  if (estimatedCount(rowsOf(a)) < estimatedCount(columnsOf(a)))
    return adjoint(inverseTangent(adjoint(a), adjoint(p), adjoint(da)));
  const Array rest = adjoint(da) - matmul(matmul(adjoint(da), a), p),
              turn = matmul(adjoint(da), adjoint(p));
  return matmul(matmul(p, adjoint(p)), rest) +
         matmul(turn - matmul(matmul(p, a), turn) - matmul(p, da), p);
}

/// What that formula lacks for the matrices that have a `cutoff`, as two factors.
static std::pair<Array, Array> truncationTangent(const Array &a, const Array &cutoff,
                                                 const Array &da) {
  const Array truncates = asColumn(cutoff > 0);
  const auto [u, s, vh] = svdInRule(where(truncates, a, 0));
  // Each row has a value that is kept, and each column one that is not.
  const Array isPair = asColumn(s > cutoff) & asRow(s <= cutoff);
  const Array kept = where(isPair, asColumn(s), 1), ratio = where(isPair, asRow(s), 0) / kept,
              weight = ratio / ((1 - ratio) * (1 + ratio)) / kept;
  const Array inner = matmul(matmul(adjoint(u), da), adjoint(vh));
  const auto coupling = [&](const Array &m) { return (m * ratio + adjoint(m)) * weight / kept; };
  return {matmul(adjoint(vh), adjoint(coupling(inner)) + coupling(adjoint(inner))), adjoint(u)};
}

/// `tangent`, plus what `truncated` gives if any matrix has a `cutoff`. That takes the singular
/// vectors, which have no higher derivatives where values repeat.
static Array ifTruncated(const Array &cutoff, const Array &tangent, const auto &truncated) {
  return tnp::cond(any(cutoff > 0), [&] { return tangent + truncated(); }, [&] { return tangent; });
}

/// `left`, `right` and `cutoff` are the `inverseParts` of `a`.
static Array pseudoinverse(const Array &a, const Array &cutoff, const Array &left,
                           const Array &right) {
  using Arguments = std::tuple<Array, Array, Array, Array>;
  const auto rule = [](const Arguments &primals, const Arguments &tangents) {
    const Array &x = std::get<0>(primals), &dx = std::get<0>(tangents),
                p = std::apply(pseudoinverse, primals);
    const auto truncated = [&] {
      const auto [first, second] = truncationTangent(x, std::get<1>(primals), dx);
      return matmul(first, second);
    };
    return std::pair(p, ifTruncated(std::get<1>(primals), inverseTangent(x, p, dx), truncated));
  };
  static const auto kWithRule =
      custom_jvp([](const Array &, const Array &, const Array &first,
                    const Array &second) { return matmul(first, second); },
                 rule);
  return kWithRule(a, cutoff, left, right);
}

Array pinv(const Array &a, const PinvOptions &options) {
  const Formula formula(a);
  return asOneOperation("pinv", [&] {
    const Array given = matricesOf("pinv", a), x = widened(given);
    const auto [tol, rtol] = tolerancesFor(given, {.rtol = options.rtol});
    const SVDResult factors = svd(x, false);
    const auto [left, right, cutoff] = inverseParts(factors, cutoffFor(factors.S, tol, rtol));
    return astype(pseudoinverse(x, cutoff, left, right), given.dtype());
  });
}

/// The pseudoinverse times `b`. Applying its factors in turn keeps the residual small. The tangent
/// is `inverseTangent` times `b`, multiplied from the right.
static Array closest(const Array &a, const Array &cutoff, const Array &left, const Array &right,
                     const Array &b) {
  using Arguments = std::tuple<Array, Array, Array, Array, Array>;
  const auto rule = [](const Arguments &primals, const Arguments &tangents) {
    const auto &[m, limit, first, second, sides] = primals;
    const Array &dm = std::get<0>(tangents), x = std::apply(closest, primals),
                p = pseudoinverse(m, limit, first, second);
    const Array pull = matmul(adjoint(p), matmul(adjoint(dm), sides - matmul(m, x))),
                turn = matmul(adjoint(dm), matmul(adjoint(p), x));
    const Array dx = matmul(p, std::get<4>(tangents) - matmul(dm, x) + pull) +
                     (turn - matmul(p, matmul(m, turn)));
    const auto truncated = [&] {
      const auto [third, fourth] = truncationTangent(m, limit, dm);
      return matmul(third, matmul(fourth, sides));
    };
    return std::pair(x, ifTruncated(limit, dx, truncated));
  };
  static const auto kWithRule =
      custom_jvp([](const Array &, const Array &, const Array &first, const Array &second,
                    const Array &sides) { return matmul(first, matmul(second, sides)); },
                 rule);
  return kWithRule(a, cutoff, left, right, b);
}

LstsqResult lstsq(const Array &a, const Array &b, std::optional<double> rcond) {
  return leastSquares(a, b, rcond);
}

LstsqResult leastSquares(const Array &a, const Array &b, const std::optional<Array> &rcond) {
  const Formula formula(a);
  return asOneOperation("lstsq", [&]() -> LstsqResult {
    const bool hasRanks = a.ndim() == 2 && b.ndim() >= 1 && b.ndim() <= 2;
    requireOfMatrices(
        hasRanks ? isEqual(b.extent(0), rowsOf(a)) : isEqual(0, 1),
        "lstsq: needs a matrix, and a vector or a matrix of as many rows; got shapes ", a.shape(),
        " and ", b.shape());
    const Extent rows = simplerOf(rowsOf(a), b.extent(0));
    const DType dtype = commonType("lstsq", a, b);
    const Array x = widened(asarray(fitted(a, 0, rows), dtype)),
                sides = asarray(fitted(b.ndim() == 1 ? asColumn(b) : b, 0, rows), x.dtype());
    const SVDResult factors = svd(x, false);
    const Array &s = factors.S, rtol = tolerancesFor(x, {.rtol = rcond}).second,
                cutoff = cutoffFor(s, 0.0, where(rtol < 0, finfo(float64).eps / 2, rtol));
    const auto [left, right, truncation] = inverseParts(factors, cutoff);
    const Array solution = closest(x, truncation, left, right, sides),
                rank = astype(count_nonzero(s > cutoff), int32), miss = matmul(x, solution) - sides;
    // NumPy gives no residuals below full rank. A traced rank cannot decide a shape, and a check
    // would also fail the callers that want the solution alone, so there the residuals are NaN.
    const Array isDeficient = rank < Array(columnsOf(a));
    const Extent isTall = core::ifNegative(columnsOf(a) - rows, 1, 0);
    const Array residuals = surelyEqual(isTall, 0) || isKnownToHold(isDeficient)
                                ? zeros(0)
                                : headOf(where(isDeficient, nan, real(vecdot(miss, miss, 0))),
                                         isTall * columnsOf(sides));
    return {astype(b.ndim() == 1 ? solution(ellipsis, 0) : solution, dtype),
            astype(residuals, core::realOf(dtype)), rank, astype(s, core::realOf(dtype))};
  });
}

} // namespace tnp::linalg
