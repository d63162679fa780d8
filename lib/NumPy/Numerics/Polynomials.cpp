// Arithmetic on polynomials, their roots, and fits.
#include "tnp/polynomials.h"

#include "NumPy/Linalg/Operands.h"
#include "NumPy/Reductions/Reduction.h"
#include "Runtime/Warnings.h"
#include "Tracing/Tapes/Tape.h"

namespace tnp {

using namespace numpy;

Array polyval(const Array &p, const Array &x) {
  requireRank("polyval", p, 1);
  constexpr auto step = [](const Array &sofar, const Array &at, const Array &next) {
    return sofar * at + next;
  };
  const DType dtype = resultType("polyval", p, asarray(x));
  Array value = zeros_like(x);
  if (p.ndim() == 1 && !p.shape().is_static()) {
    const auto body = [&](const Array &sofar, const Array &next) {
      return std::pair(composite<step>("polyval", dtype, dtype, sofar, x, next), Arrays());
    };
    return scan(body, astype(value, dtype), p).first;
  }
  for (const Array &coefficient : unstack(p))
    value = composite<step>("polyval", dtype, dtype, value, x, coefficient);
  return value;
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
  while (first + 1 < p.size() && !tracing::Tape::anyFollows(p) &&
         isKnownToHold(abs(p(first)) <= tolerance))
    ++first;
  return p.size() > 0 ? p(slice(first, {})) : zeros(1, p.dtype());
}

Array polymul(const Array &a1, const Array &a2) {
  const Formula formula(a1);
  const auto factorOf = [](const Array &given) {
    const Array p = trimmed(coefficientsOf("polymul", given));
    // A leading zero that is still there was not known while tracing.
    if (p.size() > 1 && !tracing::Tape::anyFollows(p))
      check(p(0) != 0,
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
  // As by hand, each step brings down one more coefficient.
  Array rest = dividend(slice(divisor.size() - 1));
  Arrays quotient;
  for (std::int64_t next = divisor.size() - 1; next < dividend.size(); ++next) {
    rest = concatenate({rest, dividend(slice(next, next + 1))});
    quotient.push_back(rest(0) / divisor(0));
    rest = (rest - quotient.back() * divisor)(slice(1, {}));
  }
  constexpr double kNegligible = 1e-8; // NumPy's
  return {quotient.empty() ? zeros(1, rest.dtype()) : stack(quotient), trimmed(rest, kNegligible)};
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
  if (zeros.size() == 0)
    return asarray(1.0);
  Array p = withLength(ones(1, zeros.dtype()), zeros.size() + 1);
  for (const Array &zero : unstack(zeros))
    p -= zero * roll(p, 1);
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
