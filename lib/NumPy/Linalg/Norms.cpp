// Norms of vectors and matrices, and condition numbers.
#include "NumPy/Linalg/Elimination.h"
#include "NumPy/Reductions/Length.h"
#include "NumPy/Special/Formulas.h"

namespace tnp::linalg {

static Array sumOfSquares(const Array &x, const Axes &axis, bool keepdims) {
  constexpr auto squared = [](const Array &z) {
    return iscomplexobj(z) ? square(real(z)) + square(imag(z)) : z * z;
  };
  const DType dtype = core::computedAs(x.dtype());
  const Array squares = composite<squared>("norm", dtype, core::realOf(dtype), x);
  return sum(squares, axis, {.keepdims = keepdims});
}

static Array rootOfSquares(const Array &squares, DType dtype) {
  return astype(lengthOf(squares), core::realOf(dtype));
}

/// The `ord`th root of the sum of the `ord`th powers.
static Array rootOfPowers(const Array &x, const VectorNormOptions &options) {
  const auto &[axis, keepdims, ord] = options;
  if (ord != 2) {
    const Array total = sum(power(abs(x), ord), axis, {.keepdims = keepdims}),
                isFlat = (total == 0) & (ord > 0);
    return where(isFlat, 0, power(where(isFlat, 1, total), 1 / ord));
  }
  return rootOfSquares(sumOfSquares(x, axis, keepdims), x.dtype());
}

/// The size of the element that has the most weight in that root.
static Array decisiveSize(const Array &x, const Axes &axis, double ord) {
  const Array sizes = abs(stop_gradient(x));
  return ord > 0 ? max(sizes, axis, {.keepdims = true, .initial = 0})
                 : min(sizes, axis, {.keepdims = true, .initial = inf});
}

/// The gradient of that root, from a copy of `x` whose decisive element is scaled to 1.
static Array gradientOfRoot(const Array &x, const Array &decisive, const Axes &axis, double ord) {
  const Array scaled = x / where(decisive == 0, 1, decisive);
  const Array root = rootOfPowers(scaled, {axis, true, ord}), isZero = root == 0;
  const Array shares = where(isZero, 1, scaled) / where(isZero, 1, root);
  return where(isZero, 0, ord == 2 ? shares : sign(shares) * power(abs(shares), ord - 1));
}

/// The powers overflow and underflow as NumPy's do, which must not leave a gradient of zero.
static Array powerNorm(const Array &x, const VectorNormOptions &options) {
  if (!tracing::Recorder::anyRecording())
    return rootOfPowers(x, options);
  constexpr auto first = [](const Array &root, const Array &, const Array &) { return root; };
  constexpr auto tangent = [](const Array &root, const Array &, const Array &gradient,
                              const Array &, const Array &d, const Array &, const Array &) {
    return special::sumLike(root, real(conjugated(gradient) * d));
  };
  const auto &[axis, keepdims, ord] = options;
  const Array wide = asarray(x, core::computedAs(x.dtype())),
              decisive = decisiveSize(wide, axis, ord);
  const auto withGradient = [&](const Array &root) {
    return special::withTangent<first, tangent>(root, x, gradientOfRoot(wide, decisive, axis, ord));
  };
  Array kept;
  if (ord == 2) {
    const Array squares = sumOfSquares(x, axis, true);
    kept = asLength(withGradient(rootOfSquares(stop_gradient(squares), x.dtype())), squares,
                    decisive == 0);
  } else {
    kept = withGradient(rootOfPowers(stop_gradient(x), {axis, true, ord}));
  }
  return keepdims || x.ndim() == 0 ? kept : squeeze(kept, axis);
}

Array vector_norm(const Array &x, const VectorNormOptions &options) {
  const Formula formula(x);
  return asOneOperation("vector_norm", [&] {
    const auto &[axis, keepdims, ord] = options;
    const Array a = asInexact(x);
    if (std::isinf(ord))
      return ord > 0 ? max(abs(a), axis, {.keepdims = keepdims, .initial = 0})
                     : min(abs(a), axis, {keepdims});
    if (ord == 0)
      return astype(count_nonzero(a, axis, {keepdims}), core::realOf(a.dtype()));
    if (ord == 1)
      return sum(abs(a), axis, {.keepdims = keepdims});
    return powerNorm(a, options);
  });
}

static std::optional<double> numberOf(const NormOrder &ord) {
  if (const auto *whole = std::get_if<std::int64_t>(&ord))
    return *whole;
  return std::holds_alternative<double>(ord) ? std::optional(std::get<double>(ord)) : std::nullopt;
}

static Array normOfMatrices(const Array &a, const NormOrder &ord) {
  if (const auto *name = std::get_if<std::string>(&ord))
    return pickOption("matrix_norm", "a name", *name, {"fro", "f", "nuc"}) < 2
               ? powerNorm(a, {.axis = {-2, -1}})
               : sum(svdvals(a), -1);
  const double p = numberOf(ord).value(), size = std::abs(p);
  if (size != 1 && size != 2 && size != inf)
    fail<ValueError>(
        R"(matrix_norm: the order must be 1, 2 or inf with either sign, "fro" or "nuc"; got )", p);
  const Array candidates = size == 2 ? svdvals(a) : sum(abs(a), size == 1 ? -2 : -1);
  return p > 0 ? max(candidates, -1, {.initial = 0}) : min(candidates, -1);
}

Array matrix_norm(const Array &x, const MatrixNormOptions &options) {
  return norm(x, options.ord, {-2, -1}, {options.keepdims});
}

Array norm(const Array &x, const std::optional<NormOrder> &ord, const Axes &axis,
           ReduceOptions options) {
  const Formula formula(x);
  return asOneOperation("norm", [&] {
    const Dims axes = normalizeAxes("norm", axis, x.ndim());
    if ((!ord && !Access::list(axis)) || axes.size() == 1) {
      if (!numberOf(ord.value_or(2)))
        fail<ValueError>("norm: the order of a vector's norm is a number");
      return vector_norm(x, {axis, options.keepdims, numberOf(ord.value_or(2)).value()});
    }
    if (axes.size() != 2)
      fail<ValueError>("norm: needs one axis or two, got ", axes.size());
    const Array result =
        normOfMatrices(moveaxis(asInexact(x), Axes(axes), {-2, -1}), ord.value_or("fro"));
    return options.keepdims ? expand_dims(result, Axes(axes)) : result;
  });
}

Array cond(const Array &x, const NormOrder &p) {
  const Formula formula(x);
  return asOneOperation("cond", [&] {
    const Array a = matricesOf("cond", x);
    requireOfMatrices(isBelow(0, min(rowsOf(a), columnsOf(a))),
                      "cond: an empty matrix has no condition number");
    Array ratio;
    if (const std::optional<double> order = numberOf(p); order && std::abs(*order) == 2) {
      const Array s = svdvals(a);
      ratio = s(ellipsis, *order > 0 ? 0 : -1) / s(ellipsis, *order > 0 ? -1 : 0);
    } else {
      const Array square = squaresOf("cond", a);
      const auto lu = eliminate(square);
      const Array inverse =
          where(asRow(asColumn(lu->isSingular())), 0, lu->solve(identityLike(square)));
      // A singular matrix gets 0 times infinity, which leaves it no derivative.
      ratio = normOfMatrices(a, p) * normOfMatrices(inverse, p) *
              astype(where(lu->isSingular(), inf, 1), core::realOf(a.dtype()));
    }
    return where(isnan(ratio) & ~any(isnan(a), {-2, -1}), inf, ratio);
  });
}

} // namespace tnp::linalg
