// Determinants. They are polynomials, so their derivatives hold at singular matrices too.
#include "NumPy/Linalg/Elimination.h"
#include "NumPy/Reductions/Reduction.h"

namespace tnp::linalg {

using One = std::tuple<Array>;

static Array asMatrices(const Array &numbers) { return asRow(asColumn(numbers)); }
static Array traceOfProduct(const Array &a, const Array &b) { return sum(a.mT() * b, {-2, -1}); }

/// In any order. `prod` would branch to redo a product that has left the range.
static Array productAlong(const Array &x, const Axes &axis) {
  return Reduction("det", x, axis, false).combine(Combiner::Prod, x.dtype());
}

static SlogdetResult signAndLog(const Lu &lu) {
  const Array pivots = lu.pivots(), sign = productAlong(tnp::sign(pivots), -1);
  return {where(lu.isOdd() & (sign != 0), -sign, sign), sum(log(abs(pivots)), -1)};
}

/// The product is exact for small integers, but could overflow on its way.
static Array determinantOf(const Lu &lu) {
  const auto [sign, logarithm] = signAndLog(lu);
  const Array pivots = lu.pivots();
  Array estimate = sign * exp(logarithm);
  const Extent order = pivots.extent(-1);
  if (surely(isBelow(core::kMaxSmallRows, order)))
    return estimate;
  const Array product =
      productAlong(pivots, -1) * astype(where(lu.isOdd(), -1, 1), logarithm.dtype());
  // Far more than rounding, and far less than a product that left the range is off by.
  constexpr double kAgreement = 0x1p-10;
  const Array agrees = abs(product - estimate) < abs(estimate) * kAgreement;
  return where(order.is_static() ? agrees : agrees & ~isLess(core::kMaxSmallRows, order), product,
               estimate) +
         0;
}

/// `x` times the determinant, which may itself be out of range.
static Array timesDeterminant(const Array &x, const Lu &lu) {
  const auto [sign, logarithm] = signAndLog(lu);
  const Array whole = determinantOf(lu), root = exp(logarithm / 2),
              isNormal = isfinite(whole) & (abs(whole) >= finfo(whole.dtype()).smallest_normal);
  return x * asMatrices(where(isNormal, whole, sign * root)) * asMatrices(where(isNormal, 1, root));
}

//===--- The first derivative ---===//

/// Of at most three rows. As products of the entries, they have derivatives of any order.
static Array cofactorsOf(const Array &a) {
  const auto shifted = [&](int rows, int columns) {
    return roll(roll(a, -rows, -2), -columns, -1);
  };
  if (rowsOf(a) == 3)
    return shifted(1, 1) * shifted(2, 2) - shifted(1, 2) * shifted(2, 1);
  return rowsOf(a) == 2 ? shifted(1, 1) * (2 * identityLike(a) - 1) : ones_like(a);
}

/// The adjugate of a singular matrix, over the determinant of the `regular` factors whose `inverse`
/// is given. Let p and q be the first and the last pivot that `isZero`, and G the inverse of the
/// upper factor. It is column p of G times row q of the inverse, times the entries of G that lead
/// from each of those pivots to the next.
static Array singularAdjugate(const Array &isZero, const Lu &regular, const Array &inverse) {
  const Array g = substitute(core::Structure::Upper, false, regular.upper(), identityLike(inverse));
  const Array count = cumsum(isZero, -1), nth = where(isZero, count, 0),
              isLast = isZero & (nth == count(ellipsis, slice(-1, {})));
  const Array links = where(asColumn(isZero) & (asRow(nth) == asColumn(nth) + 1), g, 1),
              column = sum(where(asRow(nth == 1), g, 0), -1),
              row = sum(where(asColumn(isLast), inverse, 0), -2);
  return asMatrices(productAlong(links, {-2, -1})) * asColumn(column) * asRow(row);
}

/// The determinant times the inverse is accurate however small a pivot is, as long as none is zero.
static Array adjugateOf(const Array &a) {
  const auto lu = eliminate(a), regular = lu->regularized();
  Array inverse = regular->solve(identityLike(a));
  const Array isSingular = lu->isSingular();
  const auto withSingular = [&] {
    return where(asMatrices(isSingular), singularAdjugate(lu->pivots() == 0, *regular, inverse),
                 inverse);
  };
  return timesDeterminant(tnp::cond(any(isSingular), withSingular, [&] { return inverse; }),
                          *regular);
}

//===--- Higher derivatives ---===//

/// The adjugate and the inverse of regular matrices.
static std::pair<Array, Array> adjugateAndInverse(const Array &a);

/// Its terms cancel, so it is accurate only far from singular matrices.
static Array regularAdjugateTangent(const Array &adjugate, const Array &inverse, const Array &da) {
  return adjugate * asMatrices(traceOfProduct(inverse, da)) - matmul(adjugate, matmul(da, inverse));
}

static std::pair<Array, Array> adjugateAndInverse(const Array &a) {
  const auto value = [](const Array &x) {
    const auto lu = eliminateByLapack(x);
    const Array inverse = lu->solve(identityLike(x));
    return std::pair(timesDeterminant(inverse, *lu), inverse);
  };
  const auto rule = [](const One &primals, const One &tangents) {
    const auto &[dx] = tangents;
    const auto [adjugate, inverse] = adjugateAndInverse(std::get<0>(primals));
    return std::pair(std::pair(adjugate, inverse),
                     std::pair(regularAdjugateTangent(adjugate, inverse, dx),
                               -matmul(inverse, matmul(dx, inverse))));
  };
  static const auto kWithRule = custom_jvp(value, rule);
  return kWithRule(a);
}

/// The largest magnitude along `axis`. Where that is zero, the least of the others stands in.
static Array scalesAlong(const Array &a, std::int64_t axis) {
  const Array largest = max(abs(a), axis, {.keepdims = true, .initial = 0}),
              least = min(where(largest > 0, largest, inf), {-2, -1},
                          {.keepdims = true, .initial = inf});
  return where(largest > 0, largest, where(isinf(least), 1, least));
}

/// A constant that moves the three least singular values of `a` well away from zero, whether it is
/// added or subtracted. It has a higher rank only if more are zero, and is then minute.
static Array regularizingShift(const Array &a) {
  constexpr int kRank = 3;
  const Array rows = scalesAlong(a, -1), columns = scalesAlong(a / rows, -2);
  const Arrays found = factor(Factorization::Svd, a / rows / columns);
  const Array &s = found[0], isLeast = arange(rowsOf(a)) >= Array(rowsOf(a) - kRank);
  const Array rounding = 4 * finfo(s.dtype()).eps * max(s, -1, {.keepdims = true, .initial = 1});
  const Array size = 3 * maximum(max(where(isLeast, s, 0), -1, {.keepdims = true, .initial = 0}),
                                 rounding),
              shifts = where(isLeast | (s <= rounding), size, 0);
  return stop_gradient(matmul(found[1] * asRow(shifts), found[2]) * rows * columns);
}

/// Along a shift of rank three the adjugate is a cubic. So it, and each of its derivatives, follows
/// exactly from those at four regular matrices.
static Array adjugateTangent(const Array &a, const Array &da) {
  const auto alongFirstAxis = [&](const std::vector<double> &numbers) {
    return lyingAlong(asarray(numbers, core::realOf(a.dtype())), 0, a.ndim() + 1);
  };
  const auto [adjugates, inverses] =
      adjugateAndInverse(a + alongFirstAxis({1, -1, 2, -2}) * regularizingShift(a));
  return sum(alongFirstAxis({4, 4, -1, -1}) * regularAdjugateTangent(adjugates, inverses, da), 0) /
         6;
}

static Array adjugate(const Array &a) {
  const auto rule = [](const One &primals, const One &tangents) {
    const auto &[x] = primals;
    return std::pair(adjugate(x), adjugateTangent(x, std::get<0>(tangents)));
  };
  static const auto kWithRule = custom_jvp(adjugateOf, rule);
  return rowsOf(a).is_static() && rowsOf(a) <= 3 ? cofactorsOf(a).mT() : kWithRule(a);
}

//===--- The functions ---===//

Array det(const Array &a) {
  const auto rule = [](const One &primals, const One &tangents) {
    const auto &[x] = primals;
    return std::pair(det(x), traceOfProduct(adjugate(x), std::get<0>(tangents)));
  };
  static const auto kWithRule =
      custom_jvp([](const Array &x) { return determinantOf(*eliminate(x)); }, rule);
  const Formula formula(a);
  return asOneOperation("det", [&] {
    return overBatch("det", {}, {squaresOf("det", a)},
                     [](const Arrays &in) { return Arrays{kWithRule(in[0])}; })[0];
  });
}

SlogdetResult slogdet(const Array &a) {
  const auto rule = [](const One &primals, const One &tangents) {
    const auto &[x] = primals;
    const SlogdetResult value = slogdet(x);
    const Array change =
        traceOfProduct(eliminate(x)->solve(identityLike(x)), std::get<0>(tangents));
    const Array turn = iscomplexobj(x) ? value.sign * (change - real(change)) : zeros_like(change);
    return std::pair(value, SlogdetResult{turn, real(change)});
  };
  static const auto kWithRule =
      custom_jvp([](const Array &x) { return signAndLog(*eliminate(x)); }, rule);
  const Formula formula(a);
  return asOneOperation("slogdet", [&]() -> SlogdetResult {
    const Arrays found = overBatch("slogdet", {}, {squaresOf("slogdet", a)},
                                   [](const Arrays &in) { return tree::leaves(kWithRule(in[0])); });
    return {found[0], found[1]};
  });
}

} // namespace tnp::linalg
