// Each factorization, and its derivative in terms of its own factors.
#include "NumPy/Linalg/Elimination.h"

namespace tnp::linalg {

using core::Structure;

/// `Value`, a function of matrices, whose derivative `Rule` makes of its result and their tangent.
template <auto Value, auto Rule> static decltype(Value(Array())) withRule(const Array &a) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const auto value = withRule<Value, Rule>(std::get<0>(primals));
    return std::pair(value, Rule(value, std::get<0>(tangents)));
  };
  static const auto kWithRule = custom_jvp(Value, rule);
  return kWithRule(a);
}

static Arrays converged(std::string_view function, Factorization kind, const Array &a) {
  Arrays factors = factor(kind, a);
  raiseIf(factors.back(), function, "the matrix is not finite, or the iteration did not converge");
  return factors;
}

static Array inverseOrZero(const Array &x) { return where(x == 0, 0, 1 / where(x == 0, 1, x)); }
/// `1 / (values[j] - values[i])` in row i and column j. Those that are equal but for rounding give
/// 0.
static Array inverseGaps(const Array &values) {
  const Array gaps = asRow(values) - asColumn(values);
  const double rounding =
      4 * finfo(values.dtype()).eps * static_cast<double>(values.shape().back());
  return inverseOrZero(where(
      abs(gaps) <= rounding * asRow(abs(values)) + rounding * asColumn(abs(values)), 0, gaps));
}

/// The tangent of square `whole`, from that of its first columns. The others turn no more than they
/// must to stay orthogonal.
static Array completed(const Array &whole, const Array &tangent) {
  const std::int64_t known = columnsOf(tangent);
  if (known == columnsOf(whole))
    return tangent;
  const Array turn = matmul(adjoint(tangent), whole(ellipsis, slice(known, {})));
  return concatenate({tangent, -matmul(whole(ellipsis, slice(known)), turn)}, -1);
}

//===--- Cholesky ---===//

static Array lowerFactor(const Array &a) {
  const auto [lower, failed] = choleskyFactor(a);
  raiseIf(failed, "cholesky", "the matrix is not positive definite");
  return lower;
}

static Array lowerTangent(const Array &lower, const Array &da) {
  const auto divided = [&](const Array &x) {
    return substitute(Structure::Lower, false, lower, x);
  };
  const Array inner = divided(adjoint(divided(mirrored(da))));
  return matmul(lower, tril(inner) - inner * identityLike(inner) / 2);
}

Array cholesky(const Array &a, CholeskyOptions options) {
  const Formula formula(a);
  const Array x = squaresOf("cholesky", a);
  const auto body = [](const Arrays &in) {
    return Arrays{withRule<lowerFactor, lowerTangent>(in[0])};
  };
  const Array lower = overBatch("cholesky", {}, {options.upper ? x.mT() : x}, body)[0];
  return options.upper ? lower.mT() : lower;
}

//===--- QR ---===//

template <Factorization Kind> static QRResult qrFactors(const Array &a) {
  const Arrays found = factor(Kind, a);
  return {a.size() > 0 ? found[0]
                       : found[0] + eye(rowsOf(found[0]), columnsOf(found[0]), 0, a.dtype()),
          found[1]};
}

static QRResult qrTangents(const QRResult &factors, const Array &da) {
  const Slice first = slice(std::min(rowsOf(da), columnsOf(da)));
  const Array q = factors.Q(ellipsis, first), r = factors.R(ellipsis, first, slice());
  const Array moved =
      substitute(Structure::Upper, true, r(ellipsis, first), da(ellipsis, first).mT()).mT();
  const Array inner = matmul(adjoint(q), moved),
              below = tril(inner) - inner * identityLike(inner) / 2;
  const Array dq = matmul(q, below - adjoint(below) - inner) + moved;
  const Array dr = triu(matmul(adjoint(q), da - matmul(dq, r)));
  return {completed(factors.Q, dq), withLength(dr.mT(), rowsOf(factors.R)).mT()};
}

QRResult qr(const Array &a, std::string_view mode) {
  const Formula formula(a);
  const Array x = matricesOf("qr", a);
  pickOption("qr", "the mode", mode, {"reduced", "complete", "r"});
  if (mode == "complete")
    return withRule<qrFactors<Factorization::FullQr>, qrTangents>(x);
  if (mode == "reduced")
    return withRule<qrFactors<Factorization::Qr>, qrTangents>(x);
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const QRResult factors = qr(std::get<0>(primals));
    return std::pair(factors.R, qrTangents(factors, std::get<0>(tangents)).R);
  };
  static const auto kTriangle =
      custom_jvp([](const Array &m) { return factor(Factorization::QrTriangle, m)[0]; }, rule);
  return {{}, kTriangle(x)};
}

//===--- Eigenvalues ---===//

static EigResult hermitianFactors(const Array &a) {
  const Arrays found = converged("eigh", Factorization::Eigh, a);
  return {real(found[0]), found[1]};
}

static EigResult hermitianTangents(const EigResult &factors, const Array &da) {
  const auto &[w, v] = factors;
  const Array inner = matmul(adjoint(v), matmul(mirrored(da), v));
  return {real(linalg::diagonal(inner)), matmul(v, inverseGaps(w) * inner)};
}

static Array lowerTriangleOf(std::string_view function, const Array &a, std::string_view triangle) {
  const Array x = squaresOf(function, a);
  return pickOption(function, "UPLO", triangle, {"L", "l", "U", "u"}) < 2 ? x : adjoint(x);
}

EigResult eigh(const Array &a, std::string_view UPLO) {
  const Formula formula(a);
  return withRule<hermitianFactors, hermitianTangents>(lowerTriangleOf("eigh", a, UPLO));
}

Array eigvalsh(const Array &a, std::string_view UPLO) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const auto [w, v] = eigh(std::get<0>(primals));
    return std::pair(w, real(vecdot(v, matmul(mirrored(std::get<0>(tangents)), v), -2)));
  };
  static const auto kValues = custom_jvp(
      [](const Array &x) { return real(converged("eigvalsh", Factorization::Eigvalsh, x)[0]); },
      rule);
  const Formula formula(a);
  return kValues(lowerTriangleOf("eigvalsh", a, UPLO));
}

static EigResult generalFactors(const Array &a) {
  const Arrays found = converged("eig", Factorization::Eig, a);
  return {found[0], found[1]};
}

// LAPACK gives each vector the length 1, and makes its largest element real.
static EigResult generalTangents(const EigResult &factors, const Array &da) {
  const auto &[w, v] = factors;
  if (v.size() == 0)
    return {zeros_like(w), zeros_like(v)};
  const Array inner = eliminate(v)->solve(matmul(da, v)), dv = matmul(v, inverseGaps(w) * inner);
  const Array largest = argmax(abs(v), -2, {.keepdims = true});
  const Array turn = imag(take_along_axis(dv, largest, -2)) / real(take_along_axis(v, largest, -2));
  return {linalg::diagonal(inner), dv - v * complexOf(asRow(real(vecdot(v, dv, -2))), turn)};
}

EigResult eig(const Array &a) {
  const Formula formula(a);
  return withRule<generalFactors, generalTangents>(squaresOf("eig", a));
}

Array eigvals(const Array &a) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const EigResult factors = eig(std::get<0>(primals));
    return std::pair(factors.eigenvalues,
                     generalTangents(factors, std::get<0>(tangents)).eigenvalues);
  };
  static const auto kValues = custom_jvp(
      [](const Array &x) { return converged("eigvals", Factorization::Eigvals, x)[0]; }, rule);
  const Formula formula(a);
  return kValues(squaresOf("eigvals", a));
}

//===--- Singular values ---===//

template <Factorization Kind> static SVDResult singularFactors(const Array &a) {
  const Arrays found = converged("svd", Kind, a);
  const auto orthonormal = [&](const Array &x) {
    return a.size() > 0 ? x : x + eye(rowsOf(x), columnsOf(x), 0, a.dtype());
  };
  return {orthonormal(found[1]), real(found[0]), orthonormal(found[2])};
}

static SVDResult singularTangents(const SVDResult &factors, const Array &da) {
  const Array &s = factors.S;
  const Slice first = slice(s.shape().back());
  const Array u = factors.U(ellipsis, first), v = adjoint(factors.Vh)(ellipsis, first);
  const Array inner = matmul(adjoint(u), matmul(da, v)), gaps = inverseGaps(s),
              sums = inverseOrZero(asRow(s) + asColumn(s)), inverses = asRow(inverseOrZero(s));
  // The tangent of the left vectors of a matrix, which is that of the right ones of its adjoint.
  const auto leftTangent = [&](const Array &left, const Array &within, const Array &moved) {
    const Array turned =
        matmul(left, (within + adjoint(within)) * gaps + (within - adjoint(within)) * sums) / 2;
    return rowsOf(left) > columnsOf(left) ? turned + (moved - matmul(left, within)) * inverses
                                          : turned;
  };
  return {completed(factors.U, leftTangent(u, inner, matmul(da, v))), real(linalg::diagonal(inner)),
          adjoint(completed(adjoint(factors.Vh),
                            leftTangent(v, adjoint(inner), matmul(adjoint(da), u))))};
}

SVDResult svd(const Array &a, bool full_matrices) {
  const Formula formula(a);
  return (
      full_matrices
          ? withRule<singularFactors<Factorization::FullSvd>, singularTangents>
          : withRule<singularFactors<Factorization::Svd>, singularTangents>)(matricesOf("svd", a));
}

Array svdvals(const Array &x) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const auto [u, s, vh] = svd(std::get<0>(primals), false);
    return std::pair(s, real(vecdot(u, matmul(std::get<0>(tangents), adjoint(vh)), -2)));
  };
  static const auto kValues = custom_jvp(
      [](const Array &a) { return real(converged("svdvals", Factorization::Svdvals, a)[0]); },
      rule);
  const Formula formula(x);
  return kValues(matricesOf("svdvals", x));
}

} // namespace tnp::linalg
