// Finds repeated values, and what a loss makes of their vectors.
#include "NumPy/Linalg/Rules.h"

#include "Core/RuleOps.h"
#include "Tracing/Regions/Regions.h"

namespace tnp::linalg {

using Kind = core::Control::Kind;

Arrays converged(std::string_view function, Arrays factors) {
  raiseIf(factors.back(), function, "the matrix is not finite, or the iteration did not converge");
  return factors;
}

/// Binds an op whose one region is `body`.
static Arrays bindAround(Kind kind, std::int64_t number, const Arrays &operands,
                         const detail::FlatFunction &body) {
  std::vector<tracing::Traced> bodies;
  std::vector<Spec> specs;
  {
    tracing::RegionTrace trace("linalg");
    const Arrays results = body(trace.addArguments(operands));
    specs = tracing::specsOf(results);
    bodies.push_back(trace.finish(results));
  }
  return tracing::bindRegions({.kind = kind, .number = number, .results = specs}, operands,
                              std::move(bodies));
}

static Array ask(std::int64_t query, const Array &result) {
  return bindAround(Kind::Custom, query, {result}, [](Arrays same) { return same; })[0] != 0;
}

Array isDemanded(const Array &result) { return ask(core::kDemandQuery, result); }
Array isDemandedSeparately(const Array &values) { return ask(core::kSeparateDemandQuery, values); }

Array dependsOnChoice(const Array &isOpen, const std::function<std::array<Arrays, 2>()> &propose) {
  return bindAround(Kind::Custom, core::kChoiceProbe, {any(isOpen)}, [&](Arrays results) {
    for (const Arrays &alternative : propose())
      results.insert(results.end(), alternative.begin(), alternative.end());
    return results;
  })[0];
}

Array genericColumn(Extent length, DType dtype, double variant) {
  const Array angles = asColumn(astype(arange(length), core::realOf(dtype))) + variant,
              sizes = 2 + cos(angles);
  return core::isComplex(dtype) ? complexOf(sizes, sin(angles)) : sizes;
}

Array reflectorOf(const Array &w, const Array &squaredLengths) {
  // Any 1 - z with |z| = 1 will do.
  const Array factor = iscomplexobj(w) ? Array(std::complex(1.6, 0.8)) : Array(2.0);
  return w * factor / where(squaredLengths == 0, 1, squaredLengths);
}

Array tilted(const Array &vectors) {
  const Array w = genericColumn(rowsOf(vectors), vectors.dtype(), 0);
  return vectors - reflectorOf(w, sum(square(abs(w)))) * matmul(adjoint(w), vectors);
}

Array turnWithin(const Array &pairs, DType dtype) {
  const Array identity = diagonalMask(pairs);
  if (surelyEmpty(pairs.shape()))
    return zeros_like(pairs, dtype);
  // Ties need not be transitive, so a group is all that tie with the same first one.
  const Array first = argmax(nonEmpty(pairs | identity), -1),
              w = genericColumn(rowsOf(pairs), dtype, 1),
              group = (asRow(first) == asColumn(first)) & asColumn(any(pairs, -1));
  const Array members = where(group, adjoint(w), 0);
  return astype(identity, dtype) -
         reflectorOf(w, asColumn(sum(square(abs(members)), -1))) * members;
}

Array besideValues(const Array &tangents, const Array &values, const Array &isRead) {
  const Array read = where(isRead, values, 0);
  return tangents * (1 + subtract(read, read));
}

Arrays guarded(const Arrays &tangents, const std::function<Array(const Arrays &)> &fails) {
  return bindAround(Kind::Adjoint, core::kCotangentGuard, tangents, [&](Arrays cotangents) {
    const Array factor = asRow(asColumn(nanWhere(fails(cotangents), cotangents[0].dtype())));
    for (Array &cotangent : cotangents)
      cotangent *= factor;
    return cotangents;
  });
}

Array exceedsRounding(const Array &x, const Array &cotangent) {
  // Half of the digits, since the cotangent has rounding errors of its own.
  const Array tolerance =
      sqrt(finfo(x.dtype()).eps * astype(rowsOf(cotangent), core::realOf(x.dtype())));
  const auto largest = [](const Array &m) { return max(abs(m), {-2, -1}, {.initial = 0}); };
  return largest(x) > tolerance * largest(cotangent);
}

Array nanWhere(const Array &condition, DType dtype) {
  return where(condition, std::numeric_limits<double>::quiet_NaN(), ones({}, core::realOf(dtype)));
}

Array columnLengths(const Array &m) { return sqrt(sum(square(abs(m)), -2)); }

// The residual shows LAPACK's own error. The second term is that of the entries which the vector
// meets, so the small values of a diagonal matrix stay apart however large the others are.
Array uncertaintyOf(const Array &a, const Array &values, const Array &left, const Array &right) {
  const Array scale = asColumn(max(abs(values), -1, {.initial = finfo(a.dtype()).smallest_normal})),
              unit = a / asColumn(scale);
  return scale * (columnLengths(matmul(unit, right) - left * asRow(values / scale)) +
                  finfo(a.dtype()).eps * columnLengths(asColumn(columnLengths(unit)) * right));
}

static Array largerOfEachPair(const Array &x) { return maximum(asRow(x), asColumn(x)); }

Ties::Ties(const Array &values, const Array &uncertainty, bool areOrthonormal)
    : values(values), gaps(abs(asRow(values) - asColumn(values))),
      tied((gaps <= kRoundingMargin * (asRow(uncertainty) + asColumn(uncertainty))) &
           ~diagonalMask(gaps)),
      resolved(zeros_like(tied)), isValueRead(isDemandedSeparately(values)) {
  if (!areOrthonormal)
    return;
  // Eight steps of a float32. In float64 such a gap leaves a quotient ten digits.
  constexpr double kMinRelativeGap = 0x1p-20;
  const Array hasDigits = abs(values) > kRoundingMargin * uncertainty;
  resolved = tied & (gaps > kMinRelativeGap * largerOfEachPair(abs(values))) & asRow(hasDigits) &
             asColumn(hasDigits) & largerOfEachPair(isValueRead);
}

Array Ties::choicesFor(const Array &isRead) const {
  return tied & ~resolved & asRow(isRead) & asColumn(isRead);
}

Array Ties::inverseGaps(const Array &unknown) const {
  const Array isApart = resolved | ~(tied | diagonalMask(tied));
  return where(isApart, 1 / where(isApart, asRow(values) - asColumn(values), 1), 0) *
         nanWhere(unknown, values.dtype());
}

Array Ties::unknownFor(const Array &isRead) const {
  return tied & ((asRow(isRead) != asColumn(isRead)) |
                 (asRow(isRead) & largerOfEachPair(isValueRead) & ~resolved));
}

Array Ties::unexplained(const Array &slopes, const Array &lengths) const {
  // The slope of `V * w ** p @ V.T` is at most p times the relative gap times the length.
  constexpr double kMaxPower = 2;
  const Array bound =
      kMaxPower * (gaps / largerOfEachPair(abs(values))) * largerOfEachPair(lengths);
  return where(resolved & (abs(slopes) <= bound), 0, slopes);
}

Array Ties::spoils(const Array &slopes, const Array &lengths) const {
  const double eps = finfo(values.dtype()).eps;
  const Array weights =
      abs(inverseGaps(false)) * asRow(asColumn(max(abs(values), -1, {.initial = 0})));
  const auto norm = [](const Array &m) { return sqrt(sum(square(m), {-2, -1})); };
  const Array error = norm(where(resolved, eps / 2 * largerOfEachPair(lengths) * weights, 0));
  // The second term stands for the part of the gradient that comes through the values.
  const Array gradient = norm(abs(slopes) * weights) + norm(asRow(lengths));
  return error > std::pow(eps, 0.25) * gradient;
}

// Dividing by the element magnifies rounding errors, also for a loss that ignores the phases.
Phases::Phases(const Array &vectors)
    : first(real(withLength(vectors, 1, -2))),
      isAnchored(abs(first) > std::pow(finfo(vectors.dtype()).eps, 0.25)) {}

Array Phases::areFree() const { return eye(columnsOf(first), {}, 0, bool_) & ~isAnchored; }

Array Phases::corrections(const Array &tangent) const {
  const Array turn = imag(withLength(tangent, 1, -2)) / where(isAnchored, first, 1);
  return complexOf(zeros_like(first), where(isAnchored, -turn, 0));
}

} // namespace tnp::linalg
