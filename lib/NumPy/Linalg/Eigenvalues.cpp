// Eigenvalues and eigenvectors, and their derivatives.
#include "NumPy/Linalg/Elimination.h"
#include "NumPy/Linalg/Rules.h"

namespace tnp::linalg {

/// `choices`, if the loss changes when their vectors turn into each other.
static Array choicesThatShow(const Arrays &factors, const Array &choices) {
  return choices & dependsOnChoice(choices, [&] {
           std::array<Arrays, 2> both{factors, factors};
           both[0][1] = tilted(factors[1]);
           both[1][1] = matmul(both[0][1], turnWithin(choices, factors[1].dtype()));
           return both;
         });
}

template <Factorization Kind> static Arrays factorsOf(const Array &a) { return factor(Kind, a); }

//===--- Hermitian matrices ---===//

static Arrays hermitianTangents(const Array &a, const Arrays &factors, const Array &da) {
  const Array &w = factors[0], &v = factors[1];
  const Array inner = matmul(adjoint(v), matmul(mirrored(da), v));
  const Ties ties(w, uncertaintyOf(mirrored(a), w, v, v), /*areOrthonormal=*/true);
  const Array isRead = any(isDemanded(v), -2);
  const std::optional<Phases> phases = iscomplexobj(v) ? std::optional(Phases(v)) : std::nullopt;
  Array isFree = ties.pairs(), choices = ties.choicesFor(isRead);
  if (phases) {
    isFree = isFree | phases->areFree();
    choices = choices | (phases->areFree() & asRow(isRead));
  }
  Array dv = matmul(
      v, ties.inverseGaps(ties.unknownFor(isRead) | choicesThatShow(factors, choices)) * inner);
  if (phases)
    dv += v * phases->corrections(dv);
  // The skew part of this is the slope of the loss along the turns of the vectors.
  const auto hasSlopeAlongTurn = [&](const Arrays &cotangents) {
    const Array slopes = matmul(adjoint(v), cotangents[0]), skew = slopes - adjoint(slopes),
                lengths = columnLengths(cotangents[0]);
    return exceedsRounding(where(isFree, ties.unexplained(skew, lengths), 0), cotangents[0]) |
           ties.spoils(skew, lengths);
  };
  return {besideValues(real(linalg::diagonal(inner)), w, isDemandedSeparately(w)),
          guarded({dv}, hasSlopeAlongTurn)[0]};
}

constexpr auto kEigh = withRule<factorsOf<Factorization::Eigh>, hermitianTangents>;

static Arrays hermitianValueTangents(const Array &a, const Arrays &values, const Array &da) {
  const Arrays factors = kEigh(a);
  const Array &w = factors[0], &v = factors[1];
  return {besideValues(real(vecdot(v, matmul(mirrored(da), v), -2)), w,
                       isDemandedSeparately(values[0]))};
}

static Array lowerTriangleOf(std::string_view function, const Array &a, std::string_view triangle) {
  const Array x = squaresOf(function, a);
  return pickOption(function, "UPLO", triangle, {"L", "l", "U", "u"}) < 2 ? x : adjoint(x);
}

EigResult eigh(const Array &a, std::string_view UPLO) {
  const Formula formula(a);
  return asOneOperation("eigh", [&]() -> EigResult {
    const Array x = lowerTriangleOf("eigh", a, UPLO);
    requireCountable("eigh", Factorization::Eigh, x);
    const Arrays factors = converged("eigh", kEigh(x));
    return {factors[0], factors[1]};
  });
}

Array eigvalsh(const Array &a, std::string_view UPLO) {
  const Formula formula(a);
  return asOneOperation("eigvalsh", [&] {
    return converged("eigvalsh",
                     withRule<factorsOf<Factorization::Eigvalsh>, hermitianValueTangents>(
                         lowerTriangleOf("eigvalsh", a, UPLO)))[0];
  });
}

//===--- General matrices ---===//

namespace {

/// A tangent in the basis of the eigenvectors `v`.
struct Eigenbasis {
  Eigenbasis(const Array &a, const Array &w, const Array &v, const Array &da)
      : w(w), left(eliminate(v)->solve(identityLike(v))), inner(matmul(left, matmul(da, v))),
        ties(w,
             sum(abs(left).mT() * (abs(matmul(a, v) - v * asRow(w)) +
                                   finfo(a.dtype()).eps * matmul(abs(a), abs(v))),
                 -2),
             /*areOrthonormal=*/false) {}

  /// A repeated value that lacks a vector moves with a root of the change. LAPACK gives it two that
  /// are nearly parallel, so rows of their inverse are huge.
  Array isDefective() const {
    return any(ties.pairs(), -1) &
           ~(max(abs(left), -1, {.initial = 0}) < 1 / std::cbrt(finfo(left.dtype()).eps));
  }

  Array valueTangents(const Array &isRead, const Array &isReadSeparately) const {
    return besideValues(linalg::diagonal(inner), w, isReadSeparately) *
           nanWhere(isDefective() & isRead, w.dtype());
  }

  Array w, left, inner;
  Ties ties;
};

} // namespace

// LAPACK gives each vector the length 1, and makes its largest element real.
static Arrays generalTangents(const Array &a, const Arrays &factors, const Array &da) {
  const Array &w = factors[0], &v = factors[1];
  if (surelyEmpty(v.shape()))
    return {zeros_like(w), zeros_like(v)};
  const Eigenbasis basis(a, w, v, da);
  const Array isRead = any(isDemanded(v), -2),
              unknown = basis.ties.unknownFor(isRead) | asRow(basis.isDefective() & isRead) |
                        choicesThatShow(factors, basis.ties.choicesFor(isRead));
  const Array dv = matmul(v, basis.ties.inverseGaps(unknown) * basis.inner);
  // Indexing would put a check in the rule.
  const Array isLargest =
      asColumn(arange(rowsOf(v))) == argmax(nonEmpty(abs(v), -2), -2, {.keepdims = true});
  const auto atLargest = [&](const Array &x) { return asRow(sum(where(isLargest, x, 0), -2)); };
  const Array turn = atLargest(imag(dv)) / atLargest(real(v));
  const auto hasSlopeAlongTurn = [&](const Arrays &cotangents) {
    return exceedsRounding(where(basis.ties.pairs(), matmul(adjoint(v), cotangents[0]), 0),
                           cotangents[0]);
  };
  return {
      basis.valueTangents(isDemanded(w), isDemandedSeparately(w)),
      guarded({dv - v * complexOf(asRow(real(vecdot(v, dv, -2))), turn)}, hasSlopeAlongTurn)[0]};
}

constexpr auto kEig = withRule<factorsOf<Factorization::Eig>, generalTangents>;

// With vectors, LAPACK finds the values of a large matrix in another order. So each takes the
// tangent of the nearest one, or the mean of those that tie with that.
static Arrays generalValueTangents(const Array &a, const Arrays &values, const Array &da) {
  const Array &w = values[0];
  if (surelyEmpty(w.shape()))
    return {zeros_like(w)};
  const Arrays factors = kEig(a);
  const Eigenbasis basis(a, factors[0], factors[1], da);
  const Array nearest =
                  argmin(nonEmpty(abs(asColumn(w) - asRow(factors[0]))), -1, {.keepdims = true}),
              ties = basis.ties.pairs() | diagonalMask(a);
  const DType dtype = core::realOf(w.dtype());
  const Array matches =
      matmul(astype(nearest == arange(rowsOf(a)), dtype), astype(ties, dtype)) > 0;
  const auto matched = [&](const Array &isRead) { return any(matches & asColumn(isRead), -2); };
  const Array tangents =
      basis.valueTangents(matched(isDemanded(w)), matched(isDemandedSeparately(w)));
  return {sum(where(matches, asRow(tangents), 0), -1) / sum(matches, -1, {.dtype = dtype})};
}

EigResult eig(const Array &a) {
  const Formula formula(a);
  return asOneOperation("eig", [&]() -> EigResult {
    const Arrays factors = converged("eig", kEig(squaresOf("eig", a)));
    return {factors[0], factors[1]};
  });
}

Array eigvals(const Array &a) {
  const Formula formula(a);
  return asOneOperation("eigvals", [&] {
    return converged("eigvals", withRule<factorsOf<Factorization::Eigvals>, generalValueTangents>(
                                    squaresOf("eigvals", a)))[0];
  });
}

} // namespace tnp::linalg
