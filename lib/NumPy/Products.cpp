// Matrix and tensor products.
#include "tnp/products.h"

#include "NumPy/Arguments.h"
#include "tnp/manipulation.h"

namespace tnp {
using namespace numpy;
using core::concat;
using core::pick;
using core::range;

/// `dot` of `a` and `b`, broadcast to the given shapes. Bools count their true terms.
static Array contract(std::string_view function, const core::DotGeneral &dot, const Array &a,
                      const Shape &aShape, const Array &b, const Shape &bShape) {
  const DType dtype = resultType(a, b), terms = dtype == bool_ ? int64 : dtype;
  core::checkSpec(function,
                  {concat(pick(aShape, core::otherAxes(dot.lhs.contracting, core::rankOf(aShape))),
                          pick(bShape, dot.rhs.freeAxes(core::rankOf(bShape)))),
                   terms});
  const Array lhs = conform(function, a, {aShape, terms});
  return astype(bind(dot, lhs, conform(function, b, {bShape, terms})), dtype);
}

Array matmul(const Array &a, const Array &b) {
  constexpr std::string_view kName = "matmul";
  if (a.ndim() == 0 || b.ndim() == 0)
    fail<ValueError>("matmul: needs at least one axis on each side, got ", a.shape(), " @ ",
                     b.shape(), "; use * to scale");
  const std::int64_t bInner = std::max<std::int64_t>(b.ndim() - 2, 0);
  if (a.shape().back() != b.shape()[bInner])
    fail<ValueError>("matmul: inner sizes differ: ", a.shape(), " @ ", b.shape());
  // With a batch on neither side or on the left alone, all the rows of `a` form one matrix.
  if (a.ndim() == 1 || b.ndim() <= 2)
    return contract(kName, {{{}, a.ndim() - 1}, {{}, bInner}}, a, a.shape(), b, b.shape());

  const auto batchOf = [](const Array &x) { return Shape(x.shape().begin(), x.shape().end() - 2); };
  const auto matrixOf = [](const Array &x) { return Shape(x.shape().end() - 2, x.shape().end()); };
  const Shape batch = broadcastShapes(kName, batchOf(a), batchOf(b));
  const std::int64_t rank = core::rankOf(batch);
  return contract(kName, {{range(0, rank), rank + 1}, {range(0, rank), rank}}, a,
                  concat(batch, matrixOf(a)), b, concat(batch, matrixOf(b)));
}

Array tensordot(const Array &a, const Array &b, std::int64_t axes) {
  if (axes < 0 || axes > std::min(a.ndim(), b.ndim()))
    fail<ValueError>("tensordot: cannot sum over ", axes, " axes of ", a.shape(), " and ",
                     b.shape());
  const auto list = [](const Dims &dims) { return Axes(std::vector(dims.begin(), dims.end())); };
  return tensordot(a, b, list(range(a.ndim() - axes, a.ndim())), list(range(0, axes)));
}

Array tensordot(const Array &a, const Array &b, const Axes &axes_a, const Axes &axes_b) {
  constexpr std::string_view kName = "tensordot";
  const Dims left = normalizeAxes(kName, axes_a, a.ndim()),
             right = normalizeAxes(kName, axes_b, b.ndim());
  if (pick(a.shape(), left) != pick(b.shape(), right))
    fail<ValueError>("tensordot: axes ", left, " of ", a.shape(), " do not match axes ", right,
                     " of ", b.shape());
  return contract(kName, {{{}, left}, {{}, right}}, a, a.shape(), b, b.shape());
}

} // namespace tnp
