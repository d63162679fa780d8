// The distributions that are sampled by inversion, or by rejection in a loop.
#include "NumPy/Linalg/Elimination.h"
#include "NumPy/Random/Sampling.h"
#include "NumPy/Special/Formulas.h"
#include "Tracing/Regions/Plain.h"

namespace tnp::random {

using special::logGamma;

/// Replaces each NaN of `drawn` by `attempt()`, until none is left. The attempts should draw from a
/// generator of their own, so that later draws do not depend on their number.
static Array untilAccepted(const Array &drawn, const auto &attempt) {
  // A few rounds are over long before a loop would be compiled for this size. The draws are the
  // same.
  const auto repeat =
      tracing::Trace::current() ? tracing::repeatWhile : tracing::plain::repeatWhile;
  return repeat(
      "while_loop", [](const Array &, const Arrays &sofar) { return any(isnan(sofar[0])); },
      [&](const Array &, const Arrays &sofar) {
        return Arrays{where(isnan(sofar[0]), attempt(), sofar[0])};
      },
      {drawn}, std::nullopt)[0];
}

//===--- Counts ---===//

/// From this mean on, Hörmann's "transformed rejection" works.
constexpr double kLargeMean = 10;

/// Counts the terms of a distribution that `u` exceeds. Term `k` is `ratio(k)` times the one
/// before. Past these, a small mean leaves 1e-18.
static Array invert(Array term, Array u, const auto &ratio) {
  constexpr int kTerms = 48;
  Array count = zeros_like(u);
  for (int k = 1; k <= kTerms; term *= ratio(k++)) {
    u -= term;
    count += astype(u > 0, float64);
  }
  return count;
}

/// Draws by `Small` of the parameters and one uniform number where the mean is small, and else by
/// `Large` of them and two.
template <auto Small, auto Large, class... Parameters>
static Array count(std::string_view function, const Generator &source, const Shape &shape,
                   const Array &mean, const Parameters &...parameters) {
  Array small = composite<Small>(function, float64, float64, parameters..., source.random(shape));
  const Generator tries = source.spawn(1)[0];
  if (isKnownToHold(mean < kLargeMean))
    return small;
  return untilAccepted(where(mean < kLargeMean, small, nan), [&] {
    const Array first = tries.random(shape);
    return composite<Large>(function, float64, float64, parameters..., first, tries.random(shape));
  });
}

/// The logarithm of the Poisson probability of `k`. Stirling's series lets its huge terms cancel
/// before they are rounded.
static Array logPoisson(const Array &k, const Array &mean) {
  // From here on, the first term of the series that is left out is below 1e-11.
  constexpr double kLargeCount = 1000;
  const Array gap = k - mean;
  return where(k < kLargeCount, k * log(mean) - mean - logGamma(k + 1),
               gap - k * log1p(gap / mean) - log(2 * pi * k) / 2 - 1 / (12 * k));
}

static Array invertPoisson(const Array &mean, const Array &u) {
  return invert(exp(-mean), u, [&](int k) { return mean * (1.0 / k); });
}

static Array tryPoisson(const Array &mean, const Array &first, const Array &v) {
  const Array b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
  const Array u = first - 0.5, margin = 0.5 - abs(u),
              k = floor((2 * a / margin + b) * u + mean + 0.43);
  const Array height = log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b));
  return where((k >= 0) & (height <= logPoisson(k, mean)), k, nan);
}

Array Generator::poisson(const Array &lam, const OptionalShape &size) const {
  const Formula formula(lam);
  return asOneOperation("poisson", [&] {
    const Shape shape = sampleShape("poisson", lam, lam, size);
    const Array mean = stop_gradient(astype(lam, float64));
    check((mean >= 0) & (mean <= 1e18), "poisson: needs a mean from 0 to 1e18");
    return astype(count<invertPoisson, tryPoisson>("poisson", *this, shape, mean, mean), int64);
  });
}

static Array invertBinomial(const Array &n, const Array &p, const Array &u) {
  const Array odds = p / (1 - p);
  return minimum(
      invert(exp(n * log1p(-p)), u, [&](int k) { return odds * (n - (k - 1)) * (1.0 / k); }), n);
}

static Array tryBinomial(const Array &n, const Array &p, const Array &first, const Array &v) {
  const Array spread = sqrt(n * p * (1 - p)), b = 1.15 + 2.53 * spread,
              a = -0.0873 + 0.0248 * b + 0.01 * p;
  const Array u = first - 0.5, margin = 0.5 - abs(u),
              k = floor((2 * a / margin + b) * u + n * p + 0.5);
  const Array height = log(v * (2.83 + 5.1 / b) * spread / (a / (margin * margin) + b)),
              mode = floor((n + 1) * p);
  const auto logWeight = [&](const Array &j) {
    return logPoisson(j, n * p) + logPoisson(n - j, n - n * p);
  };
  const Array density = logWeight(k) - logWeight(mode);
  return where((k >= 0) & (k <= n) & (height <= density), k, nan);
}

// It counts whichever outcome is rarer.
Array Generator::binomial(const Array &n, const Array &p, const OptionalShape &size) const {
  const Formula formula(p);
  return asOneOperation("binomial", [&] {
    const Shape shape = sampleShape("binomial", n, p, size);
    const Array trials = astype(n, int64), chance = stop_gradient(astype(p, float64)),
                rarer = minimum(chance, 1 - chance);
    check((trials >= 0) & (rarer >= 0), "binomial: needs n from 0, and p from 0 to 1");
    const Array rare = astype(
        count<invertBinomial, tryBinomial>("binomial", *this, shape, trials * rarer, trials, rarer),
        int64);
    return where(chance > 0.5, trials - rare, rare);
  });
}

//===--- Waiting times ---===//

Array Generator::exponential(const Array &scale, const OptionalShape &size) const {
  check(logical_not(scale < 0), "exponential: the scale cannot be negative");
  return -log1p(-random(sampleShape("exponential", scale, scale, size))) * astype(scale, float64);
}

/// One try of Marsaglia and Tsang's method, for a shape from 1. It gives the sample's logarithm.
static Array tryGamma(const Array &shape, const Array &normal, const Array &u) {
  const Array d = shape - 1.0 / 3, logCube = 3 * log1p(normal / sqrt(9 * d));
  return where(log(u) < normal * normal / 2 + d * (logCube - expm1(logCube)), log(d) + logCube,
               nan);
}

/// How the logarithm of a gamma sample moves with its shape `a` while its rank stays. That is an
/// integral of the density's own derivative, which is taken over the tail with fewer cancellations,
/// by Takahasi and Mori's rule. A loop over its nodes keeps the memory to that of the sample.
static Array slopeByQuadrature(const Array &a, const Array &logX) {
  // The nodes span 1e-15 to 1e15. The density is zero long before the cap, which keeps it from NaN.
  constexpr double kStep = 0.1, kReach = 3.8, kLargestOffset = 100;
  const Array t = arange(-kReach, kReach, kStep, float64), nodes = exp(pi / 2 * sinh(t));
  const Array weights = cosh(t) * (pi / 2 * kStep), x = exp(logX),
              lead = logX - special::digamma(a);
  const Array unit = where(x < a + 1, -1, 1) / maximum(abs(a - x), minimum(a, sqrt(a)));
  const auto addNode = [&](const Array &node, const Array &total) {
    const Array offset = nodes(node) * unit;
    const Array density = exp(a * offset - x * expm1(minimum(offset, kLargestOffset)));
    return total + (lead + offset) * density * offset * weights(node);
  };
  return fori_loop(0, t.size(), addNode, zeros_like(x));
}

/// The same from the series of the incomplete gamma function, for `a` below 1 and `x` below 2. The
/// integrand has two distant scales there.
static Array slopeBySeries(const Array &a, const Array &logX) {
  // The next term is below 1e-17.
  constexpr int kTerms = 24;
  const Array x = exp(logX);
  Array term = 1 / a, factor = special::digamma(a + 1) - logX, total = term * factor;
  for (int k = 1; k < kTerms; ++k) {
    const Array step = 1 / (a + k);
    term *= x * step;
    factor += step;
    total += term * factor;
  }
  return total;
}

/// The same from Cornish and Fisher's expansion of the sample in powers of 1 / sqrt(a).
static Array slopeByExpansion(const Array &a, const Array &logX) {
  const Array excess = expm1(logX - log(a));
  return (1 + excess / 2 + (1 / a - excess * excess) / 6) / (1 + excess) / a;
}

static Array slopeOfLogSample(const Array &a, const Array &logX) {
  // From here on the integrand cancels more than the expansion leaves out.
  constexpr double kLargeShape = 1e8;
  const auto within = [&](const Array &region, Array (*slope)(const Array &, const Array &)) {
    return where(region, slope(where(region, a, 1), where(region, logX, 0)), 0);
  };
  const Array isSmall = (a < 1) & (logX < std::numbers::ln2), isLarge = a > kLargeShape;
  return within(isSmall, slopeBySeries) + within(isLarge, slopeByExpansion) +
         within(~(isSmall | isLarge), slopeByQuadrature);
}

/// `logSample`, as a function of its `shape`.
static Array withImplicitSlope(const Array &shape, const Array &logSample) {
  const auto rule = [](const std::tuple<Array, Array> &primals,
                       const std::tuple<Array, Array> &tangents) {
    const Array value = std::apply(withImplicitSlope, primals);
    return std::pair(value, std::get<0>(tangents) * slopeOfLogSample(std::get<0>(primals), value));
  };
  static const auto kWithRule =
      custom_jvp([](const Array &, const Array &drawn) { return drawn; }, rule);
  return kWithRule(shape, logSample);
}

/// A shape below this gives samples that underflow but for one in 1e27, and the derivatives of
/// their logarithms grow as its reciprocal powers.
constexpr double kTinyShape = 1e-30;

/// The logarithms of gamma samples, which do not underflow. A shape under 1 is raised by 1, and its
/// sample lowered by a root of a uniform number.
static Array logGammaSample(const Generator &source, const Array &given, const Shape &size) {
  const Array shape = broadcast_to(maximum(astype(given, float64), kTinyShape * kTinyShape), size),
              a = stop_gradient(shape);
  const Array raised = where(a < 1, a + 1, a);
  const Generator tries = source.spawn(1)[0];
  const Array drawn = untilAccepted(where(isfinite(a), nan, full(size, inf)), [&] {
    const Array normal = tries.standard_normal(size);
    return composite<tryGamma>("gamma", float64, float64, raised, normal, tries.random(size));
  });
  return withImplicitSlope(shape, drawn + where(a >= 1, 0, log1p(-source.random(size)) / a));
}

Array Generator::gamma(const Array &shape, const Array &scale, const OptionalShape &size) const {
  const Formula formula(shape);
  return asOneOperation("gamma", [&] {
    check(~(shape < 0) & ~(scale < 0), "gamma: neither the shape nor the scale can be negative");
    return exp(logGammaSample(*this, shape, sampleShape("gamma", shape, scale, size))) *
           astype(scale, float64);
  });
}

Array Generator::beta(const Array &a, const Array &b, const OptionalShape &size) const {
  const Formula formula(a);
  return asOneOperation("beta", [&] {
    const Shape shape = sampleShape("beta", a, b, size);
    check(~(a <= 0) & ~(b <= 0), "beta: both parameters must be positive");
    // Two tiny parameters give 0 or 1, with odds that only their ratio decides.
    const Array x = astype(a, float64), y = astype(b, float64), larger = maximum(x, y);
    const auto logSample = [&](const Array &own) {
      return logGammaSample(
          *this, where(larger < kTinyShape, stop_gradient(own / larger * kTinyShape), own), shape);
    };
    const Array first = logSample(x);
    return special::expit(first - logSample(y));
  });
}

//===--- Vectors ---===//

// A singular covariance has no Cholesky factor, but has a root from its eigenvectors.
Array Generator::multivariate_normal(const Array &mean, const Array &cov, const Shape &size) const {
  constexpr std::string_view kName = "multivariate_normal";
  const Formula formula(cov);
  return asOneOperation(kName, [&] {
    const Extent length = mean.ndim() == 1 ? mean.extent(0) : -1;
    const Shape shape =
        agreedShape({length, length}, cov.shape(), kName,
                    ": needs a vector and a square matrix of its length, got shapes ", mean.shape(),
                    " and ", cov.shape());
    const Array matrix = astype(linalg::requireSquares(kName, fitted(cov, shape)), float64);
    const double tolerance = std::sqrt(finfo(requireReal(kName, orFloat64(cov.dtype()))).eps);
    check(~(abs(matrix - matrix.T()) > tolerance * max(abs(matrix), std::nullopt, {.initial = 0})),
          "multivariate_normal: the covariance must be symmetric");
    const auto byCholesky = [&] { return linalg::cholesky(matrix); };
    const auto byEigenvectors = [&] {
      const auto [w, v] = linalg::eigh(matrix);
      check(w >= -tolerance * max(abs(w), 0, {.initial = 0}),
            "multivariate_normal: the covariance must be positive semidefinite");
      return v * lengthOf(maximum(w, 0));
    };
    const Array failed = linalg::choleskyFactor(stop_gradient(matrix)).second;
    const Array root = !tracing::knownValueOf(failed) ? cond(failed, byEigenvectors, byCholesky)
                       : failed                       ? byEigenvectors()
                                                      : byCholesky();
    return matmul(standard_normal(core::concat(size, root.extent(0))), root.T()) +
           astype(mean, float64);
  });
}

} // namespace tnp::random
