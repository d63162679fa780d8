// Solves and inverses.
#include "NumPy/Linalg/Elimination.h"

namespace tnp::linalg {

using core::Structure;

constexpr std::string_view kSingular = "the matrix is singular";

/// `solver` of the matrices, and of the sides as matrices too.
static Array solveBy(std::string_view function, const std::string &key, const Array &a,
                     const Array &b, const auto &solver) {
  const Formula formula(a, b);
  return asOneOperation(function, [&] {
    const Array squares = requireSquares(function, a);
    const DType dtype = commonType(function, a, b);
    const std::int64_t axis = std::max<std::int64_t>(b.ndim() - 2, 0);
    const Extent order =
        agreed(rowsOf(squares), b.ndim() == 0 ? -1 : b.extent(axis), function,
               ": matrices of shape ", a.shape(), " do not fit sides of shape ", b.shape(),
               b.ndim() > 1 ? "; for a batch of vectors, use b[..., None]" : "");
    const Array matrices = fitted(squares, core::concat(batchOf(a), order, order)),
                sides = fitted(b, axis, order);
    const Array x = overBatch(
        function, key,
        {asarray(matrices, dtype), asarray(b.ndim() == 1 ? asColumn(sides) : sides, dtype)},
        [&](const Arrays &in) { return Arrays{solver(in[0], in[1])}; })[0];
    return b.ndim() == 1 ? x(ellipsis, 0) : x;
  });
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
  return asOneOperation("inv", [&] {
    return overBatch("inv", {}, {squaresOf("inv", a)}, [](const Arrays &in) {
      return Arrays{solveOrRaise("inv", in[0], identityLike(in[0]))};
    })[0];
  });
}

/// `a` as a matrix whose rows are its first `count` axes, and the shape of its columns.
static std::pair<Array, Shape> flattened(const Array &a, std::int64_t count) {
  count = std::min(count, a.ndim());
  const Shape rest = core::dropFront(a.shape(), count);
  return {a.reshape({core::takeFront(a.shape(), count).product(), rest.product()}), rest};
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
  return inv(matrix).reshape(core::concat(shape, core::dropBack(a.shape(), shape.size())));
}

} // namespace tnp::linalg
