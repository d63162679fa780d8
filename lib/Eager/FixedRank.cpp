// A kernel knows which axis of each operand is contiguous, if any. That of a product also knows
// which of M, K and N are 1.
#include "Eager/FixedRank.h"

#include "Array/Node.h"
#include "Eager/Launch.h"

namespace tnp::eager {

constexpr std::size_t kRank = 3, kNoAxis = kRank;

/// An axis of extent 1 has any stride that suits, but is the last choice.
static std::size_t contiguousAxis(const Node &node) {
  for (std::size_t axis = kRank; axis-- > 0;)
    if (node.strides[axis] == 1 && node.spec.shape[axis] > 1)
      return axis;
  return node.spec.shape[1] == 1 ? 1 : kNoAxis;
}

static void addOperand(auto &launch, const Array &x, Extent rows, Extent columns) {
  const Node &node = nodeOf(x);
  TNP_ASSERT(x.shape().size() == kRank, "dispatch has regrouped the operand into three axes");
  const std::size_t contiguous = contiguousAxis(node);
  const auto axis = [&](std::size_t number, Extent known) {
    return Axis{node.spec.shape[number], known, node.strides[number],
                number == contiguous ? Stride::Unit : Stride::Any};
  };
  launch.add(node.data, x.dtype(), {axis(0, loop(0)), axis(1, rows), axis(2, columns)});
}

void reduceMiddleAxis(const core::Primitive &primitive, const Array &terms, const Array &result) {
  const std::int64_t batch = terms.shape()[0], columns = terms.shape()[2];
  if (batch * columns == 0)
    return;
  Launch launch(primitive, result.device(), /*buffers=*/2, batch * terms.shape()[1] * columns);
  addOperand(launch, terms, loop(1), loop(2));
  launch.add(nodeOf(result).data, result.dtype(),
             {{batch, loop(0), columns, Stride::Any}, {columns, loop(2), 1, Stride::Unit}});
  launch.run();
}

void scanMiddleAxis(core::Combiner combiner, const Array &terms, const Array &result) {
  const std::int64_t batch = terms.shape()[0], rows = terms.shape()[1], columns = terms.shape()[2];
  if (result.size() == 0)
    return;
  const core::Cumulative primitive{combiner, 1};
  Launch launch(primitive, result.device(), /*buffers=*/2, result.size());
  addOperand(launch, terms, loop(1), loop(2));
  launch.add(nodeOf(result).data, result.dtype(),
             {{batch, loop(0), rows * columns, Stride::Any},
              {rows, loop(1), columns, Stride::Any},
              {columns, loop(2), 1, Stride::Unit}});
  launch.run();
}

void multiplyMatrices(const Array &lhs, const Array &rhs, const Array &result) {
  const std::int64_t batch = lhs.shape()[0], m = lhs.shape()[1], k = lhs.shape()[2],
                     n = rhs.shape()[2];
  TNP_ASSERT(lhs.size() > 0 && rhs.size() > 0, "dispatch fills an empty product with zeros");
  // A product with a vector, or an outer product, is another kernel than that of two matrices.
  const Extent knownM = m == 1 ? Extent::One : loop(1), knownK = k == 1 ? Extent::One : loop(2),
               knownN = n == 1 ? Extent::One : loop(3);
  const core::DotGeneral primitive{.lhs = {.batch = 0, .contracting = 2},
                                   .rhs = {.batch = 0, .contracting = 1}};
  Launch launch(primitive, result.device(), /*buffers=*/3, batch * std::max({m * k, k * n, m * n}));
  addOperand(launch, lhs, knownM, knownK);
  addOperand(launch, rhs, knownK, knownN);
  launch.add(nodeOf(result).data, result.dtype(),
             {{batch, loop(0), m * n, Stride::Any},
              {m, knownM, n, n == 1 ? Stride::Unit : Stride::Any},
              {n, knownN, 1, Stride::Unit}});
  launch.run();
}

void fillWithIota(const Array &result) {
  if (result.size() == 0)
    return;
  const core::Iota primitive{placeholderFor(loop(0))};
  Launch launch(primitive, result.device(), /*buffers=*/1, result.size());
  launch.add(nodeOf(result).data, int64, {{result.size(), loop(0), 1, Stride::Unit}});
  launch.run();
}

} // namespace tnp::eager
