// Solves, inverses and determinants.
#include "NumPy/Linalg/Elimination.h"

namespace tnp::linalg {

using core::Structure;

constexpr std::string_view kSingular = "the matrix is singular";

/// `solver` of the matrices, and of the sides as matrices too.
static Array solveBy(std::string_view function, const std::string &key, const Array &a,
                     const Array &b, const auto &solver) {
  const Formula formula(a, b);
  requireSquares(function, a);
  const DType dtype = commonType(function, a, b);
  if (b.ndim() == 0 || b.shape()[std::max<std::int64_t>(b.ndim() - 2, 0)] != rowsOf(a))
    fail<ValueError>(function, ": matrices of shape ", a.shape(), " do not fit sides of shape ",
                     b.shape(), b.ndim() > 1 ? "; for a batch of vectors, use b[..., None]" : "");
  const Array x =
      overBatch(function, key, {astype(a, dtype), astype(b.ndim() == 1 ? asColumn(b) : b, dtype)},
                [&](const Arrays &in) { return Arrays{solver(in[0], in[1])}; })[0];
  return b.ndim() == 1 ? x(ellipsis, 0) : x;
}

static Array solveOrRaise(std::string_view function, const Array &a, const Array &b) {
  const auto lu = eliminate(a);
  raiseIf(lu->isSingular(), function, kSingular);
  return lu->solve(b);
}

Array solve(const Array &a, const Array &b) {
  return solveBy("solve", {}, a, b, std::bind_front(solveOrRaise, "solve"));
}

Array solve_triangular(const Array &a, const Array &b, const TriangularOptions &options) {
  constexpr std::string_view kName = "solve_triangular";
  const bool transposed = pickOption(kName, "trans", options.trans, {"N", "T", "C"}) > 0;
  const Structure structure = options.unit_diagonal
                                  ? (options.lower ? Structure::UnitLower : Structure::UnitUpper)
                                  : (options.lower ? Structure::Lower : Structure::Upper);
  const auto solver = [&](const Array &triangle, const Array &sides) {
    if (!options.unit_diagonal)
      raiseIf(linalg::diagonal(triangle) == 0, kName, kSingular);
    return substitute(structure, transposed, options.trans == "C" ? conjugated(triangle) : triangle,
                      sides);
  };
  return solveBy(kName, core::text(options.trans, static_cast<int>(structure)), a, b, solver);
}

Array inv(const Array &a) {
  const Formula formula(a);
  return overBatch("inv", {}, {squaresOf("inv", a)}, [](const Arrays &in) {
    return Arrays{solveOrRaise("inv", in[0], identityLike(in[0]))};
  })[0];
}

static SlogdetResult signAndLog(const Lu &lu) {
  const Array pivots = lu.pivots(), sign = prod(tnp::sign(pivots), -1);
  return {where(lu.isOdd() & (sign != 0), -sign, sign), sum(log(abs(pivots)), -1)};
}

/// The product is exact for small integers, but could overflow on its way.
static Array determinantOf(const Lu &lu) {
  const auto [sign, logarithm] = signAndLog(lu);
  const Array pivots = lu.pivots();
  Array estimate = sign * exp(logarithm);
  if (pivots.shape().back() > kMostInlineRows)
    return estimate;
  const Array product = prod(pivots, -1) * astype(where(lu.isOdd(), -1, 1), logarithm.dtype());
  // Far more than rounding, and far less than a product that left the range is off by.
  constexpr double kAgreement = 0x1p-10;
  return where(abs(product - estimate) < abs(estimate) * kAgreement, product, estimate) + 0;
}

/// Of at most three rows. As products of the entries, they have derivatives of any order.
static Array cofactorsOf(const Array &a) {
  const auto shifted = [&](int rows, int columns) {
    return roll(roll(a, -rows, -2), -columns, -1);
  };
  if (rowsOf(a) == 3)
    return shifted(1, 1) * shifted(2, 2) - shifted(1, 2) * shifted(2, 1);
  return rowsOf(a) == 2 ? shifted(1, 1) * (2 * identityLike(a) - 1) : ones_like(a);
}

/// The trace of the inverse times `da`.
static Array relativeChange(const Lu &lu, const Array &da) {
  return sum(lu.solve(identityLike(da)).mT() * da, {-2, -1});
}

// The slope is the adjugate. For a singular matrix, that of a regular one beside it is as good.
Array det(const Array &a) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const auto &[x] = primals;
    if (rowsOf(x) <= 3)
      return std::pair(det(x), sum(cofactorsOf(x) * std::get<0>(tangents), {-2, -1}));
    const double eps = finfo(x.dtype()).eps;
    const Array largest = stop_gradient(max(abs(x), {-2, -1}, {.initial = 0})), value = det(x);
    const auto lu = eliminate(x, where(largest == 0, eps, largest) * eps);
    const Array factor = where(lu->isSingular(), stop_gradient(determinantOf(*lu)), value);
    return std::pair(value, factor * relativeChange(*lu, std::get<0>(tangents)));
  };
  static const auto kWithRule =
      custom_jvp([](const Array &x) { return determinantOf(*eliminate(x)); }, rule);
  const Formula formula(a);
  return overBatch("det", {}, {squaresOf("det", a)},
                   [](const Arrays &in) { return Arrays{kWithRule(in[0])}; })[0];
}

SlogdetResult slogdet(const Array &a) {
  const auto rule = [](const std::tuple<Array> &primals, const std::tuple<Array> &tangents) {
    const auto &[x] = primals;
    const SlogdetResult value = slogdet(x);
    const Array change = relativeChange(*eliminate(x), std::get<0>(tangents));
    const Array turn = iscomplexobj(x) ? value.sign * (change - real(change)) : zeros_like(change);
    return std::pair(value, SlogdetResult{turn, real(change)});
  };
  static const auto kWithRule =
      custom_jvp([](const Array &x) { return signAndLog(*eliminate(x)); }, rule);
  const Formula formula(a);
  const Arrays found = overBatch("slogdet", {}, {squaresOf("slogdet", a)},
                                 [](const Arrays &in) { return tree::leaves(kWithRule(in[0])); });
  return {found[0], found[1]};
}

/// `a` as a matrix whose rows are its first `count` axes, and the shape of its columns.
static std::pair<Array, Shape> flattened(const Array &a, std::int64_t count) {
  const auto *const middle = a.shape().begin() + std::min(count, a.ndim());
  const Shape rest(middle, a.shape().end());
  return {a.reshape({core::elementCount({a.shape().begin(), middle}), core::elementCount(rest)}),
          rest};
}

Array tensorsolve(const Array &a, const Array &b, const Axes &axes) {
  const auto &listed = Access::list(axes);
  const std::int64_t moved = listed ? core::rankOf(*listed) : 0;
  const auto [matrix, shape] =
      flattened(moved > 0 ? moveaxis(a, axes, Axes(core::range(-moved, 0))) : a, b.ndim());
  return solve(matrix, ravel(b)).reshape(shape);
}

Array tensorinv(const Array &a, std::int64_t ind) {
  if (ind <= 0)
    fail<ValueError>("tensorinv: ind must be positive, got ", ind);
  const auto [matrix, shape] = flattened(a, ind);
  return inv(matrix).reshape(
      core::concat(shape, Shape(a.shape().begin(), a.shape().end() - shape.size())));
}

} // namespace tnp::linalg
