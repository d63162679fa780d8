// Matrix and tensor products.
#include "tnp/products.h"

#include "NumPy/Library.h"
#include "Tracing/Bind/Shortcuts.h"

namespace tnp {
using namespace numpy;
using core::pick;
using core::range;

/// `dot` of `a` and `b`, broadcast to the given shapes. Bools count their true terms.
static Array contract(std::string_view function, const core::DotGeneral &dot, const Array &a,
                      const Shape &aShape, const Array &b, const Shape &bShape) {
  const DType dtype = resultType(function, a, b), terms = dtype == bool_ ? int64 : dtype;
  core::checkSpec(
      function,
      {core::concat(pick(aShape, core::otherAxes(dot.lhs.contracting, core::rankOf(aShape))),
                    pick(bShape, dot.rhs.freeAxes(core::rankOf(bShape)))),
       terms});
  const Array lhs = conform(function, a, {aShape, terms});
  return astype(bind(dot, lhs, conform(function, b, {bShape, terms})), dtype);
}

/// The product of batches that broadcast. Each side has `own` axes after its batch, and sums over
/// the one at `summed` among those.
///
/// The gradient of a side has the size that it is broadcast to. If that is more than the job's, an
/// axis that only one side has is one of its free axes instead.
static Array contractBatches(std::string_view function, const Array &a, const Array &b,
                             std::int64_t own, std::array<std::int64_t, 2> summed) {
  const auto batchOf = [&](const Array &x) { return core::dropBack(x.shape(), own); };
  const auto restOf = [&](const Array &x) { return core::takeBack(x.shape(), own); };
  const Shape batch = broadcastShapes(function, batchOf(a), batchOf(b));
  const std::int64_t rank = core::rankOf(batch);
  const auto &count = estimatedCount;
  const double each = own == 1 ? 1 : count(a.extent(-2)) * count(b.extent(-1)),
               job = count(a.shape()) + count(b.shape()) + (count(batch) * each);
  if (count(batch) * std::max(count(restOf(a)), count(restOf(b))) <= job)
    return contract(function,
                    {{range(0, rank), rank + summed[0]}, {range(0, rank), rank + summed[1]}}, a,
                    core::concat(batch, restOf(a)), b, core::concat(batch, restOf(b)));

  const Array left = withRank(a, rank + own), right = withRank(b, rank + own);
  const auto repeats = [&](const Array &x, std::int64_t axis) {
    return !surelyEqual(x.extent(axis), batch.extent(axis)) && isOne(x.extent(axis));
  };
  Dims both, leftOnly, rightOnly;
  for (std::int64_t axis = 0; axis < rank; ++axis)
    (repeats(right, axis) ? leftOnly : repeats(left, axis) ? rightOnly : both).push_back(axis);
  const auto sideOf = [&](const Dims &dropped, std::int64_t axis) {
    const Dims kept = core::otherAxes(dropped, rank);
    core::DotGeneral::Side side{{}, core::rankOf(kept) + axis};
    for (const std::int64_t shared : both)
      side.batch.push_back(std::ranges::find(kept, shared) - kept.begin());
    return side;
  };
  const auto shapeOf = [&](const Array &x, const Dims &dropped) {
    return core::concat(pick(batch, core::otherAxes(dropped, rank)), restOf(x));
  };
  const Array product =
      contract(function, {sideOf(rightOnly, summed[0]), sideOf(leftOnly, summed[1])},
               squeeze(left, Axes(rightOnly)), shapeOf(a, rightOnly),
               squeeze(right, Axes(leftOnly)), shapeOf(b, leftOnly));
  const Dims order = core::concat(both, leftOnly, range(rank, rank + own - 1), rightOnly,
                                  range(rank + own - 1, product.ndim()));
  return bind(core::Transpose{core::inversePermutation(order)}, product);
}

/// `product` of `a` and `b`, once the last axis of `a` and axis `inner` of `b` have one extent.
static Array withInnerAgreed(const Array &a, const Array &b, std::int64_t inner,
                             const auto &product, const auto &...message) {
  const Extent left = a.shape().extent(a.ndim() - 1), right = b.shape().extent(inner);
  if (core::areIdentical(left, right))
    return product(a, b);
  const Extent extent = agreed(left, right, message...);
  return product(fitted(a, a.ndim() - 1, extent), fitted(b, inner, extent));
}

/// Sums over the last axis of `a` and axis `inner` of `b`.
static Array contractInner(std::string_view function, const Array &a, const Array &b,
                           std::int64_t inner) {
  if (detail::is_unobserved())
    if (std::optional<Array> product = tracing::multiplySmall(a, b))
      return std::move(*product);
  return contract(function, {{{}, a.ndim() - 1}, {{}, inner}}, a, a.shape(), b, b.shape());
}

Array matmul(const Array &a, const Array &b) {
  constexpr std::string_view kName = "matmul";
  if (a.ndim() == 0 || b.ndim() == 0)
    fail<ValueError>("matmul: needs at least one axis on each side, got ", a.shape(), " @ ",
                     b.shape(), "; use * to scale");
  const std::int64_t bInner = std::max<std::int64_t>(b.ndim() - 2, 0);
  const auto product = [&](const Array &x, const Array &y) {
    // With a batch on neither side or on the left alone, all the rows of `x` form one matrix.
    return x.ndim() == 1 || y.ndim() <= 2 ? contractInner(kName, x, y, bInner)
                                          : contractBatches(kName, x, y, 2, {1, 0});
  };
  return withInnerAgreed(a, b, bInner, product, "matmul: inner sizes differ: ", a.shape(), " @ ",
                         b.shape());
}

Array tensordot(const Array &a, const Array &b, std::int64_t axes) {
  if (axes < 0 || axes > std::min(a.ndim(), b.ndim()))
    fail<ValueError>("tensordot: cannot sum over ", axes, " axes of ", a.shape(), " and ",
                     b.shape());
  return tensordot(a, b, range(a.ndim() - axes, a.ndim()), range(0, axes));
}

Array tensordot(const Array &a, const Array &b, const Axes &axes_a, const Axes &axes_b) {
  constexpr std::string_view kName = "tensordot";
  const Dims left = normalizeAxes(kName, axes_a, a.ndim()),
             right = normalizeAxes(kName, axes_b, b.ndim());
  const Shape summed =
      agreedShape(pick(a.shape(), left), pick(b.shape(), right), "tensordot: axes ", left, " of ",
                  a.shape(), " do not match axes ", right, " of ", b.shape());
  const auto withSummed = [&](Shape shape, const Dims &axes) {
    for (std::size_t i = 0; i < axes.size(); ++i)
      shape.set(axes[i], summed.extent(i));
    return shape;
  };
  return contract(kName, {{{}, left}, {{}, right}}, asarray(a), withSummed(a.shape(), left),
                  asarray(b), withSummed(b.shape(), right));
}

Array dot(const Array &a, const Array &b) {
  if (a.ndim() == 0 || b.ndim() == 0)
    return asarray(a) * asarray(b);
  const std::int64_t bInner = std::max<std::int64_t>(b.ndim() - 2, 0);
  const auto product = [&](const Array &x, const Array &y) {
    return contractInner("dot", x, y, bInner);
  };
  return withInnerAgreed(a, b, bInner, product, "dot: inner sizes differ: ", a.shape(), " and ",
                         b.shape());
}

Array inner(const Array &a, const Array &b) {
  return a.ndim() == 0 || b.ndim() == 0 ? dot(a, b) : tensordot(a, b, -1, -1);
}

Array vdot(const Array &a, const Array &b) { return dot(conjugated(ravel(a)), ravel(b)); }

Array vecdot(const Array &x1, const Array &x2, std::int64_t axis) {
  requireRank("vecdot", x1, 1);
  requireRank("vecdot", x2, 1);
  const Array a = conjugated(moveaxis(x1, axis, -1)), b = moveaxis(x2, axis, -1);
  const auto product = [](const Array &x, const Array &y) {
    return contractBatches("vecdot", x, y, 1, {0, 0});
  };
  return withInnerAgreed(a, b, b.ndim() - 1, product,
                         "vecdot: the vectors' lengths differ: ", x1.shape(), " and ", x2.shape());
}

Array outer(const Array &a, const Array &b) { return ravel(a)(slice(), newaxis) * ravel(b); }

Array kron(const Array &a, const Array &b) {
  const std::int64_t rank = std::max(a.ndim(), b.ndim());
  const Array left = withRank(a, rank), right = withRank(b, rank);
  Shape outside, inside, shape;
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    outside.append(Shape{left.extent(axis), 1});
    inside.append(Shape{1, right.extent(axis)});
  }
  const Array blocks = left.reshape(outside) * right.reshape(inside);
  for (std::int64_t axis = 0; axis < rank; ++axis)
    shape.push_back(left.extent(axis) * right.extent(axis));
  return blocks.reshape(shape);
}

Array cross(const Array &a, const Array &b, std::int64_t axisa, std::int64_t axisb,
            std::int64_t axisc, std::optional<std::int64_t> axis) {
  const auto components = [&](const Array &x, std::int64_t own) {
    own = normalizeAxis("cross", axis.value_or(own), x.ndim());
    const Extent length = x.extent(own);
    const Extent count = agreed(!core::isComputed(length) && length == 2 ? 2 : 3, length,
                                "cross: needs vectors of 2 or 3 elements, got shape ", x.shape());
    return unstack(fitted(x, own, count), own);
  };
  Arrays u = components(a, axisa), v = components(b, axisb);
  const auto component = [&](std::size_t i, std::size_t j) {
    constexpr auto body = [](const Array &p, const Array &q, const Array &r, const Array &s) {
      return p * q - r * s;
    };
    const DType dtype = resultType("cross", a, b);
    return composite<body>("cross", dtype, dtype, u[i], v[j], u[j], v[i]);
  };
  if (u.size() + v.size() == 4)
    return component(0, 1);
  u.resize(3, false);
  v.resize(3, false);
  return stack({component(1, 2), component(2, 0), component(0, 1)}, axis.value_or(axisc));
}

Array matvec(const Array &x1, const Array &x2) {
  requireRank("matvec", x1, 2);
  requireRank("matvec", x2, 1);
  return squeeze(matmul(x1, expand_dims(x2, -1)), -1);
}

Array vecmat(const Array &x1, const Array &x2) {
  requireRank("vecmat", x1, 1);
  requireRank("vecmat", x2, 2);
  return squeeze(matmul(expand_dims(conjugated(x1), -2), x2), -2);
}

} // namespace tnp
