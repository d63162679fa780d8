// The singular value decomposition, and its derivative.
#include "NumPy/Linalg/Rules.h"

namespace tnp::linalg {

/// The values, the left vectors and the right ones as rows; or the values alone.
template <Factorization Kind> static Arrays singularFactors(const Array &a) {
  Arrays found = factor(Kind, a);
  for (Array &x : std::span(found).subspan(1, found.size() - 2))
    x = withIdentityIfEmpty(x, a);
  return found;
}

namespace {

/// The left or the right vectors, as columns. What is the left for a matrix is the right for its
/// adjoint.
struct Side {
  /// `demanded` has the shape of `whole`.
  Side(const Array &whole, const Array &demanded, Extent count)
      : whole(whole), first(headOf(whole, count)), isRead(headOf(any(demanded, -2), count)),
        isRestRead(tailOf(any(demanded, -2), count)) {}

  bool mayBeTall() const { return !surely(isAtMost(rowsOf(first), columnsOf(first))); }
  Array isTall() const { return isLess(columnsOf(first), rowsOf(first)); }

  /// The tangent of `whole`, from that of `first`. The rest turn no more than they must to stay
  /// orthogonal. They are any basis of their space, so some of them alone have no derivative.
  Array completed(const Array &tangent) const {
    if (surelyEqual(columnsOf(first), columnsOf(whole)))
      return tangent;
    const Array turn = matmul(adjoint(tangent), tailOf(whole, columnsOf(first)));
    const Array isChosen = isRestRead & ~all(isRestRead, -1, {.keepdims = true});
    return concatenate({tangent, -matmul(first, turn) * asRow(nanWhere(isChosen, whole.dtype()))},
                       -1);
  }

  Array slopes(const Array &cotangent) const {
    return matmul(adjoint(first), headOf(cotangent, columnsOf(first)));
  }

  Array lengths(const Array &cotangent) const {
    return columnLengths(headOf(cotangent, columnsOf(first)));
  }

  /// Which columns of `whole` the loss reads, and are one basis among many of the null space.
  Array nullChoices(const Array &isZero) const {
    const Array hasValue = withLength(~isZero, columnsOf(whole)),
                dimensions = Array(rowsOf(whole)) - sum(hasValue, -1, {.keepdims = true});
    return ~hasValue & concatenate({isRead, isRestRead}, -1) &
           (dimensions > (iscomplexobj(whole) ? 0 : 1));
  }

  /// `whole` in general position, and then the same with other choices: its first columns times
  /// `turn`, and its null space reflected. That space may be large, so no matrix of it is formed.
  std::array<Array, 2> alternatives(const Array &turn, const Array &isZero, double variant) const {
    const Array base = tilted(whole),
                generic = genericColumn(rowsOf(whole), whole.dtype(), variant),
                range = where(asRow(isZero), 0, headOf(base, columnsOf(first))),
                w = where(asRow(asColumn(any(nullChoices(isZero), -1))),
                          generic - matmul(range, matmul(adjoint(range), generic)), 0);
    const Array turned = concatenate(
        {matmul(headOf(base, columnsOf(first)), turn), tailOf(base, columnsOf(first))}, -1);
    return {base, turned - reflectorOf(w, sum(square(abs(w)), -2, {.keepdims = true})) *
                               matmul(adjoint(w), turned)};
  }

  /// Whether the loss depends on the choice of a basis for the null space, which also holds the
  /// columns that have no value. The space may be large, so only one mixture of them is turned.
  Array dependsOnNullVectors(const Array &isZero, const Array &cotangent) const {
    const Array isNull = asColumn(~withLength(~isZero, columnsOf(whole)));
    const Array weights = genericColumn(columnsOf(whole), core::realOf(whole.dtype()), 0),
                mixture =
                    where(isNull, weights, 0) / sqrt(astype(columnsOf(whole), weights.dtype()));
    const Array pull = matmul(cotangent, mixture), within = matmul(adjoint(whole), pull);
    const Array skew = within - matmul(adjoint(cotangent), matmul(whole, mixture));
    return exceedsRounding(where(isNull, skew, 0), cotangent) |
           exceedsRounding(pull - matmul(whole, within), cotangent);
  }

  Array whole, first, isRead, isRestRead;
};

} // namespace

static Arrays singularTangents(const Array &a, const Arrays &factors, const Array &da) {
  const Array &s = factors[0];
  if (surelyEmpty(a.shape()))
    return {zeros_like(s), zeros_like(factors[1]), zeros_like(factors[2])};
  const Side u(factors[1], isDemanded(factors[1]), s.extent(-1)),
      v(adjoint(factors[2]), isDemanded(factors[2]).mT(), s.extent(-1));
  const Array uncertainty = uncertaintyOf(a, s, u.first, v.first),
              isZero = s <= kRoundingMargin * uncertainty,
              bothZero = asRow(isZero) & asColumn(isZero);
  const Ties ties(s, uncertainty, /*areOrthonormal=*/true);
  const auto inverseUnless = [](const Array &condition, const Array &x) {
    return where(condition, 0, 1 / where(condition, 1, x));
  };
  // Only this choice of a side needs to know which is the longer.
  const bool anchorsLeft = iscomplexobj(a) && rowsOf(a) < columnsOf(a);
  const std::optional<Phases> phases =
      iscomplexobj(a) ? std::optional(Phases(anchorsLeft ? u.first : v.first)) : std::nullopt;
  Array isFree = ties.pairs(), choices = ties.choicesFor(u.isRead | v.isRead);
  if (phases) {
    isFree = isFree | phases->areFree();
    choices = choices | (phases->areFree() & asRow(u.isRead | v.isRead));
  }
  // The vectors of a tie turn together on both sides, and those of the null spaces on their own.
  const Array nullOfU = u.nullChoices(isZero), nullOfV = v.nullChoices(isZero);
  const Array choiceShows = dependsOnChoice(any(choices) | any(nullOfU) | any(nullOfV), [&] {
    const Array turn = turnWithin(choices & ~asRow(isZero) & ~asColumn(isZero), a.dtype());
    const auto left = u.alternatives(turn, isZero, 2), right = v.alternatives(turn, isZero, 3);
    std::array<Arrays, 2> both{factors, factors};
    for (const std::size_t each : {0, 1}) {
      both[each][1] = left[each];
      both[each][2] = adjoint(right[each]);
    }
    return both;
  });
  const Array gaps = ties.inverseGaps(ties.unknownFor(u.isRead) | ties.unknownFor(v.isRead) |
                                      (choices & choiceShows)),
              sums = inverseUnless(bothZero, asRow(s) + asColumn(s));
  const auto tangentOf = [&](const Side &side, const Array &within, const Array &moved) {
    Array tangent =
        matmul(side.first, (within + adjoint(within)) * gaps + (within - adjoint(within)) * sums) /
        2;
    if (side.mayBeTall())
      tangent +=
          (moved - matmul(side.first, within)) * asRow(inverseUnless(isZero | ~side.isTall(), s));
    // A zero ties with the rest of the null space, and leaves the phase of either vector free.
    if (side.mayBeTall() || iscomplexobj(a))
      tangent *= asRow(nanWhere(
          isZero & isDemanded(s) & side.isRead & (side.isTall() | iscomplexobj(a)), s.dtype()));
    return tangent;
  };
  const Array moved = matmul(da, v.first), inner = matmul(adjoint(u.first), moved);
  Array du = tangentOf(u, inner, moved),
        dv = tangentOf(v, adjoint(inner), matmul(adjoint(da), u.first));
  if (phases) {
    const Array corrections = phases->corrections(anchorsLeft ? du : dv);
    du += u.first * corrections;
    dv += v.first * corrections;
  }
  const auto hasSlopeAlongTurn = [&](const Arrays &cotangents) {
    const Array slopes = u.slopes(cotangents[0]) + v.slopes(cotangents[1]),
                skew = slopes - adjoint(slopes),
                lengths = maximum(u.lengths(cotangents[0]), v.lengths(cotangents[1])),
                ofChoice = where(isFree, ties.unexplained(skew, lengths), 0);
    return (exceedsRounding(ofChoice, cotangents[0]) & exceedsRounding(ofChoice, cotangents[1])) |
           ties.spoils(skew, lengths) | u.dependsOnNullVectors(isZero, cotangents[0]) |
           v.dependsOnNullVectors(isZero, cotangents[1]);
  };
  const Arrays vectors =
      guarded({u.completed(du) * asRow(nanWhere(nullOfU & choiceShows, s.dtype())),
               v.completed(dv) * asRow(nanWhere(nullOfV & choiceShows, s.dtype()))},
              hasSlopeAlongTurn);
  return {besideValues(real(linalg::diagonal(inner)), s, isDemandedSeparately(s)), vectors[0],
          adjoint(vectors[1])};
}

constexpr auto kSvd = withRule<singularFactors<Factorization::Svd>, singularTangents>;
constexpr auto kFullSvd = withRule<singularFactors<Factorization::FullSvd>, singularTangents>;

static Arrays singularValueTangents(const Array &a, const Arrays &values, const Array &da) {
  const Arrays factors = kSvd(a);
  return {besideValues(real(vecdot(factors[1], matmul(da, adjoint(factors[2])), -2)), factors[0],
                       isDemandedSeparately(values[0]))};
}

SVDResult svdInRule(const Array &a) {
  const Arrays factors = kSvd(a);
  return {factors[1], factors[0], factors[2]};
}

SVDResult svd(const Array &a, bool full_matrices) {
  const Formula formula(a);
  return asOneOperation("svd", [&]() -> SVDResult {
    const Array x = matricesOf("svd", a);
    requireCountable("svd", Factorization::Svd, x);
    const Arrays factors = converged("svd", (full_matrices ? kFullSvd : kSvd)(x));
    return {factors[1], factors[0], factors[2]};
  });
}

Array svdvals(const Array &x) {
  const Formula formula(x);
  return asOneOperation("svdvals", [&] {
    return converged("svdvals",
                     withRule<singularFactors<Factorization::Svdvals>, singularValueTangents>(
                         matricesOf("svdvals", x)))[0];
  });
}

} // namespace tnp::linalg
