// Arithmetic on polynomials, their roots, and fits.
#include "tnp/polynomials.h"

#include "NumPy/Linalg/Operands.h"
#include "NumPy/Reductions/Reduction.h"
#include "Runtime/Warnings.h"
#include "Tracing/Tapes/Tape.h"

namespace tnp {

using namespace numpy;

/// `scan`, but a number of rows that is known now is unrolled, so that eager code compiles nothing.
static std::pair<Array, Arrays> byCoefficient(const auto &step, Array carry, const Array &rows) {
  if (!rows.extent(0).is_static())
    return scan(step, carry, rows);
  std::vector<Arrays> columns;
  for (const Array &row : unstack(rows)) {
    auto [next, given] = step(carry, row);
    carry = std::move(next);
    columns.resize(given.size());
    for (std::size_t column = 0; column < given.size(); ++column)
      columns[column].push_back(given[column]);
  }
  Arrays stacks;
  for (const Arrays &column : columns)
    stacks.push_back(stack(column));
  return {carry, stacks};
}

Array polyval(const Array &p, const Array &x) {
  requireRank("polyval", p, 1);
  constexpr auto body = [](const Array &sofar, const Array &at, const Array &next) {
    return sofar * at + next;
  };
  const DType dtype = resultType("polyval", p, asarray(x));
  const auto step = [&](const Array &sofar, const Array &next) {
    return std::pair(composite<body>("polyval", dtype, dtype, sofar, x, next), Arrays());
  };
  // Without coefficients, NumPy's result has the shape and the dtype of `x`.
  const Array zero =
      p.extent(0).is_static()
          ? zeros_like(x)
          : zeros(broadcastShapes("polyval", x.shape(), core::dropFront(p.shape(), 1)), dtype);
  return byCoefficient(step, zero, p).first;
}

static Array coefficientsOf(std::string_view function, const Array &p) {
  requireRank(function, p, 0, 1);
  return atleast_1d(p);
}

static Array termByTerm(std::string_view function, Array (*combine)(const Array &, const Array &),
                        const Array &a1, const Array &a2) {
  const Array a = flip(coefficientsOf(function, a1)), b = flip(coefficientsOf(function, a2));
  const Extent length = max(countOf(a), countOf(b));
  return flip(combine(withLength(a, length), withLength(b, length)));
}

Array polyadd(const Array &a1, const Array &a2) { return termByTerm("polyadd", add, a1, a2); }
Array polysub(const Array &a1, const Array &a2) { return termByTerm("polysub", subtract, a1, a2); }

/// `p` without the leading terms that are known to be no more than `tolerance`, but with at least
/// one.
// A zero may have a derivative, so under a tape it stays.
static Array trimmed(const Array &p, double tolerance = 0) {
  std::int64_t first = 0;
  while (surely(isBelow(first + 1, countOf(p))) && !tracing::Tape::anyFollows(p) &&
         isKnownToHold(abs(p(first)) <= tolerance))
    ++first;
  return nonEmpty(partAlong(p, 0, first, countOf(p) - first));
}

Array polymul(const Array &a1, const Array &a2) {
  const Formula formula(a1);
  const auto factorOf = [](const Array &given) {
    const Array p = trimmed(coefficientsOf("polymul", given));
    // A leading zero that is still there was not known while tracing.
    if (!surely(isAtMost(countOf(p), 1)) && !tracing::Tape::anyFollows(p))
      check((p(0) != 0) | (Array(countOf(p)) == 1),
            "polymul: when compiled or mapped it needs leading coefficients that are not "
            "zero, since they decide its length, but got a zero; convolve keeps them");
    return p;
  };
  return convolve(factorOf(a1), factorOf(a2));
}

std::pair<Array, Array> polydiv(const Array &u, const Array &v) {
  const Formula formula(u);
  const Array divisor = asInexact(coefficientsOf("polydiv", v));
  const Array dividend = asInexact(coefficientsOf("polydiv", u)) + zeros_like(divisor(0));
  const Extent degree = max(countOf(divisor) - 1, 0), kept = min(degree, countOf(dividend));
  // As by hand, each step brings down one more coefficient.
  const auto step = [&](const Array &before, const Array &next) {
    const Array rest = fitted(append(before, next), divisor.shape()), factor = rest(0) / divisor(0);
    return std::pair(partAlong(rest - factor * divisor, 0, 1, degree), Arrays{factor});
  };
  const auto [rest, quotient] =
      byCoefficient(step, withLength(dividend, degree), linalg::tailOf(dividend, kept));
  constexpr double kNegligible = 1e-8; // NumPy's
  return {quotient.empty() ? zeros(1, rest.dtype()) : nonEmpty(quotient[0]),
          trimmed(linalg::headOf(rest, kept), kNegligible)};
}

static void requireNatural(std::string_view function, std::string_view what, std::int64_t n) {
  if (n < 0)
    fail<ValueError>(function, ": the ", what, " cannot be negative, got ", n);
}

Array polyder(const Array &p, std::int64_t m) {
  const Formula formula(p);
  requireNatural("polyder", "order", m);
  Array result = coefficientsOf("polyder", p);
  for (; m > 0 && !surelyEmpty(result.shape()); --m)
    result = result(slice(-1)) * arange(countOf(result) - 1, 0, -1);
  return result;
}

Array polyint(const Array &p, std::int64_t m, const std::optional<Array> &k) {
  const Formula formula(p);
  requireNatural("polyint", "order", m);
  const Array constants = coefficientsOf("polyint", k.value_or(0.0));
  if (constants.size() != 1 && constants.size() < m)
    fail<ValueError>("polyint: needs one constant or ", m, ", got ", constants.size());
  Array result = coefficientsOf("polyint", p);
  for (std::int64_t i = 0; i < m; ++i)
    result = append(result / arange(countOf(result), 0, -1), constants(i % constants.size()));
  return result;
}

Array poly(const Array &seq_of_zeros) {
  const Formula formula(seq_of_zeros);
  requireRank("poly", seq_of_zeros, 0, 2);
  const Array zeros = seq_of_zeros.ndim() == 2 ? linalg::eigvals(seq_of_zeros)
                                               : asInexact(atleast_1d(seq_of_zeros));
  if (countOf(zeros) == 0)
    return asarray(1.0);
  const auto step = [](const Array &sofar, const Array &zero) {
    return std::pair(sofar - zero * roll(sofar, 1), Arrays());
  };
  const Array p =
      byCoefficient(step, withLength(ones(1, zeros.dtype()), countOf(zeros) + 1), zeros).first;
  return !iscomplexobj(seq_of_zeros) || isKnownToHold(sort(zeros) == sort(conjugate(zeros)))
             ? real(p)
             : p;
}

// They are the eigenvalues of the companion matrix.
Array roots(const Array &p) {
  const Formula formula(p);
  const Array whole = trim_zeros(asInexact(coefficientsOf("roots", p)), "f"),
              kept = tracing::Tape::anyFollows(whole) ? whole : trim_zeros(whole);
  const std::int64_t degree = kept.size() - 1;
  if (degree < 1)
    return zeros(whole.size() - kept.size());
  const Array found = linalg::eigvals(
      eye(degree, degree, -1, kept.dtype()).at(0).set(-kept(slice(1, {})) / kept(0)));
  return withLength(!iscomplexobj(p) && all(imag(found) == 0) ? real(found) : found,
                    whole.size() - 1);
}

namespace {

/// The equations of a fit, with columns of length 1.
struct Fit {
  Fit(const Array &x, const Array &y, std::int64_t deg, const FitOptions &options)
      : matrix(asInexact(x)), sides(asInexact(y)) {
    requireNatural("polyfit", "degree", deg);
    const Array weights = options.w.value_or(ones_like(matrix));
    if (x.ndim() != 1 || y.ndim() < 1 || y.ndim() > 2 || weights.ndim() != 1 ||
        isKnownToDiffer(core::takeFront(y.shape(), 1), x.shape()) ||
        isKnownToDiffer(weights.shape(), x.shape()) ||
        (!core::isComputed(x.shape()) && countOf(x) == 0))
      fail<TypeError>("polyfit: needs a vector x that is not empty, with a row of y and a weight "
                      "for each element; got shapes ",
                      x.shape(), ", ", y.shape(), " and ", weights.shape());
    rcond = options.rcond ? Array(*options.rcond)
                          : astype(countOf(x), float64) * finfo(matrix.dtype()).eps;
    matrix = vander(matrix, deg + 1) * expand_dims(weights, 1);
    sides = sides * lyingAlong(weights, 0, y.ndim());
    scales = linalg::vector_norm(matrix, {.axis = 0});
    matrix /= scales;
  }

  linalg::LstsqResult solve() const {
    linalg::LstsqResult result = linalg::leastSquares(matrix, sides, rcond);
    result.solution /= lyingAlong(scales, 0, sides.ndim());
    return result;
  }

  Array matrix, sides, scales, rcond;
};

} // namespace

Array polyfit(const Array &x, const Array &y, std::int64_t deg, const FitOptions &options) {
  const Formula formula(x, y);
  const linalg::LstsqResult result = Fit(x, y, deg, options).solve();
  if (isKnownToHold(result.rank <= deg))
    runtime::warn(
        "polyfit: the points do not determine the polynomial; lower the degree, or centre x");
  return result.solution;
}

std::pair<linalg::LstsqResult, double> polyfit_full(const Array &x, const Array &y,
                                                    std::int64_t deg, const FitOptions &options) {
  const Formula formula(x, y);
  const Fit fit(x, y, deg, options);
  return {fit.solve(), fit.rcond.item<double>()};
}

std::pair<Array, Array> polyfit_cov(const Array &x, const Array &y, std::int64_t deg,
                                    const FitCovarianceOptions &options) {
  const Formula formula(x, y);
  const auto &[rcond, w, scaled] = options;
  const Fit fit(x, y, deg, {rcond, w});
  const Extent spare = countOf(x) - deg - 1;
  if (scaled)
    require(isBelow(0, spare), "polyfit: scaling the covariance needs more than ", deg + 1,
            " points");
  const linalg::LstsqResult result = fit.solve();
  const Array base =
      linalg::inv(matmul(fit.matrix.T(), fit.matrix)) / outer(fit.scales, fit.scales);
  return {result.solution, (y.ndim() > 1 ? expand_dims(base, -1) : base) *
                               (scaled ? result.residuals / Array(spare) : 1)};
}

} // namespace tnp
