// The triangular factorizations, and their derivatives in terms of their own factors.
#include "NumPy/Linalg/Elimination.h"
#include "NumPy/Linalg/Rules.h"

namespace tnp::linalg {

using core::Structure;

//===--- Cholesky ---===//

static Arrays lowerFactor(const Array &a) {
  const auto [lower, failed] = choleskyFactor(a);
  return {lower, failed};
}

static Arrays lowerTangent(const Array &, const Arrays &factors, const Array &da) {
  const auto divided = [&](const Array &x) {
    return substitute(Structure::Lower, false, factors[0], x);
  };
  return {matmul(factors[0], halfLower(divided(adjoint(divided(mirrored(da))))))};
}

Array cholesky(const Array &a, CholeskyOptions options) {
  const Formula formula(a);
  return asOneOperation("cholesky", [&] {
    const Array x = squaresOf("cholesky", a);
    const auto body = [](const Arrays &in) {
      const Arrays factors = withRule<lowerFactor, lowerTangent>(in[0]);
      raiseIf(factors[1], "cholesky", "the matrix is not positive definite");
      return Arrays{factors[0]};
    };
    const Array lower = overBatch("cholesky", {}, {options.upper ? x.mT() : x}, body)[0];
    return options.upper ? lower.mT() : lower;
  });
}

//===--- QR ---===//

template <Factorization Kind> static Arrays qrFactors(const Array &a) {
  Arrays found = factor(Kind, a);
  found.pop_back();
  if (found.size() == 2)
    found[0] = withIdentityIfEmpty(found[0], a);
  return found;
}

/// The square of `r` that the tangents are divided by. A column that depends on those before it
/// leaves its own column of Q to rounding errors, and with that all later columns and their rows of
/// R. So its pivot becomes NaN if one of those `isRead`, and else 1.
static Array divisorOf(const Array &r, const Array &isRead) {
  const Array square = headOf(r, rowsOf(r));
  const Array isNegligible =
      abs(linalg::diagonal(square)) <=
      2 * kRoundingMargin * finfo(r.dtype()).eps * max(abs(square), -2, {.initial = 0});
  const Array matters = flip(cumsum(flip(isRead, -1), -1), -1) > 0;
  return where(diagonalMask(square) & asRow(isNegligible), asRow(nanWhere(matters, r.dtype())),
               square);
}

/// Of the reduced factors. `isRead` says which columns of Q, or rows of R, are demanded.
static Arrays reducedTangents(const Array &q, const Array &r, const Array &isRead,
                              const Array &da) {
  const Extent k = columnsOf(q);
  const bool isSquare = surelyEqual(rowsOf(q), k);
  Array divisor = divisorOf(r, isRead);
  // The last column of a real square Q follows from the others.
  if (!surely(isBelow(k, rowsOf(q))) && !iscomplexobj(q))
    divisor = where(diagonalMask(divisor) & (arange(k) == Array(rowsOf(q) - 1)), 1, divisor);
  const Array moved = substitute(Structure::Upper, true, divisor, headOf(da, k).mT()).mT();
  const Array inner = matmul(adjoint(q), moved),
              turn = halfLower(inner) - adjoint(halfLower(inner));
  const Array dq = isSquare ? matmul(q, turn) : matmul(q, turn - inner) + moved;
  return {dq, triu(matmul(adjoint(q), da) - matmul(turn, r))};
}

/// The tangent of the further columns of square `whole`. As a product of k reflections, it differs
/// from the identity by a matrix of rank k, which decides how they turn. Where LAPACK has left out
/// a reflection they jump, and get the least turn that keeps them orthogonal.
static Array complementTangent(const Array &whole, const Array &dq) {
  const Extent k = columnsOf(dq);
  const Array q = headOf(whole, k), rest = tailOf(whole, k),
              corner = (headOf(q, k, -2) - identityLike(q)).mT();
  const Array isRegular =
      asRow(asColumn(all(abs(eliminate(corner)->pivots()) > std::sqrt(finfo(q.dtype()).eps), -1)));
  const Array z = eliminate(where(isRegular, corner, identityLike(q)))
                      ->solve(where(isRegular, tailOf(q, k, -2).mT(), 0))
                      .mT();
  const Array slip = tailOf(dq, k, -2) - matmul(z, headOf(dq, k, -2));
  return matmul(matmul(rest, slip), adjoint(z)) -
         matmul(q + matmul(rest, z), matmul(adjoint(dq), rest));
}

/// The rows of R that are demanded. The last element of the diagonal alone is only a length.
static Array demandedRows(const Array &r) {
  return any(triu(isDemanded(r)), -1) & (arange(rowsOf(r)) < Array(columnsOf(r) - 1));
}

static Arrays qrTangents(const Array &a, const Arrays &factors, const Array &da) {
  const Array &q = factors[0], &r = factors[1], isColumnRead = any(isDemanded(q), -2);
  const Extent k = min(rowsOf(a), columnsOf(a));
  const Array isRead = headOf(isColumnRead | demandedRows(r), k) |
                       any(tailOf(isColumnRead, k), -1, {.keepdims = true});
  Arrays moves = reducedTangents(headOf(q, k), headOf(r, k, -2), isRead, da);
  if (surelyEqual(columnsOf(q), k))
    return moves;
  return {concatenate({moves[0], complementTangent(q, moves[0])}, -1),
          withLength(moves[1], rowsOf(r), -2)};
}

constexpr auto kQr = withRule<qrFactors<Factorization::Qr>, qrTangents>;

static Arrays triangleTangent(const Array &a, const Arrays &triangle, const Array &da) {
  return {reducedTangents(kQr(a)[0], triangle[0], demandedRows(triangle[0]), da)[1]};
}

QRResult qr(const Array &a, std::string_view mode) {
  const Formula formula(a);
  return asOneOperation("qr", [&]() -> QRResult {
    const Array x = matricesOf("qr", a);
    pickOption("qr", "the mode", mode, {"reduced", "complete", "r"});
    requireCountable("qr", Factorization::Qr, x);
    if (mode == "r")
      return {{}, withRule<qrFactors<Factorization::QrTriangle>, triangleTangent>(x)[0]};
    const Arrays factors =
        mode == "reduced" ? kQr(x) : withRule<qrFactors<Factorization::FullQr>, qrTangents>(x);
    return {factors[0], factors[1]};
  });
}

} // namespace tnp::linalg
