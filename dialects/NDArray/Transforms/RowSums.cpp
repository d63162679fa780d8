// One rule for each kind of op that a sum over the rows can pass through or end in.
#include "NDArray/Transforms/RowSums.h"

#include "Core/Conditions.h"
#include "NDArray/Rules/Accumulation.h"
#include "NDArray/Rules/Sizes.h"

using namespace mlir;

namespace tnp::nd {
using core::concat;
using core::Dims;
using core::rankOf;

Tensor RowSums::of(Value value) {
  if (const auto found = sums.find(value); found != sums.end())
    return found->second;
  if (isZero(value))
    return rows.shared(value);
  Operation *op = value.getDefiningOp();
  const Tensor sum = op && rows.stacked.contains(value) ? through(op) : Tensor();
  return sums[value] = sum ? sum : rows.terms(value).sum(0);
}

Tensor RowSums::through(Operation *op) {
  const SmallVector<unsigned> stacked = positionsOf(op->getOperands(), rows.stacked);
  if (auto scatter = dyn_cast<ScatterOp>(op))
    return ofScatters(scatter);
  if (auto dot = dyn_cast<DotGeneralOp>(op); dot && stacked.size() == 2)
    return ofProducts(dot);
  if (auto product = dyn_cast<MultiplyOp>(op); product && stacked.size() == 2)
    return ofOuterProducts(product);

  // What remains must be the same linear function in each row. A `convert` is none, as it rounds.
  // In float16 a sum could also overflow before a small factor has brought it into range.
  const bool scales = (isa<MultiplyOp, DotGeneralOp>(op) ||
                       (isa<DivideOp>(op) && !rows.stacked.contains(op->getOperand(1)))) &&
                      specOf(op->getResult(0)).dtype != float16;
  const bool adds = isa<AddOp, SubtractOp, NegativeOp, ComplexOp, PartOp>(op) ||
                    (hasTrait<DataMovement>(op) && !hasTrait<PartialRead>(op));
  const auto isTerm = [&](Value operand) {
    return scales ? rows.stacked.contains(operand) : core::isInexact(specOf(operand).dtype);
  };
  if (!(scales || adds) || !llvm::all_of(pick(op->getOperands(), stacked), isTerm))
    return {};
  const Tensors operands = llvm::map_to_vector<4>(op->getOperands(), [&](Value operand) {
    return isTerm(operand) ? of(operand) : rows.shared(operand);
  });
  return operands[0].apply(cast<PrimitiveOp>(op).getPrimitive(), ArrayRef(operands).drop_front());
}

Tensor RowSums::ofProducts(DotGeneralOp op) const {
  // The rows become one more axis to contract.
  core::DotGeneral dot = op.getParameters();
  for (core::DotGeneral::Side *side : {&dot.lhs, &dot.rhs}) {
    for (int64_t &axis : llvm::concat<int64_t>(side->batch, side->contracting))
      ++axis;
    side->contracting.insert(0, 0);
  }
  return rows.terms(op.getLhs()).apply(dot, rows.terms(op.getRhs()));
}

/// The axes of its result along which `op` does not merely repeat its operand.
static Dims varyingAxes(BroadcastOp op) {
  Dims axes;
  for (auto [axis, extent] : llvm::zip_equal(op.getAxes(), shapeOf(op.getInput()).extents()))
    if (!core::surelyEqual(extent, 1))
      axes.push_back(axis);
  return axes;
}

Tensor RowSums::ofOuterProducts(MultiplyOp op) const {
  auto lhs = op.getLhs().getDefiningOp<BroadcastOp>(),
       rhs = op.getRhs().getDefiningOp<BroadcastOp>();
  if (!lhs || !rhs)
    return {};
  const Shape shape = specOf(op).shape;
  const Dims left = varyingAxes(lhs), right = varyingAxes(rhs);
  // An axis along which both factors vary is a batch axis of the product.
  core::DotGeneral dot{{{}, 0}, {{}, 0}};
  Dims both;
  for (auto [position, axis] : llvm::enumerate(left))
    if (const auto *other = llvm::find(right, axis); other != right.end()) {
      both.push_back(axis);
      dot.lhs.batch.push_back(1 + static_cast<int64_t>(position));
      dot.rhs.batch.push_back(1 + (other - right.begin()));
    }
  const auto factor = [&](BroadcastOp broadcast, const Dims &axes) {
    const Tensor terms = rows.terms(broadcast.getInput());
    return terms.reshape(concat(terms.extent(0), core::pick(shape, axes)));
  };
  const Tensor product = factor(lhs, left).apply(dot, factor(rhs, right));

  // Its axes go back to their places, and it is repeated along those where neither factor varies.
  Dims places = both;
  for (const int64_t axis : concat(left, right))
    if (!llvm::is_contained(both, axis))
      places.push_back(axis);
  Dims order = core::range(0, rankOf(places));
  llvm::sort(order, [&](int64_t a, int64_t b) { return places[a] < places[b]; });
  return product.transpose(order).apply(core::Broadcast{shape, core::pick(places, order)});
}

Tensor RowSums::ofScatters(ScatterOp op) {
  if (op.getUpdate() != core::Update::Sum || op.getStarts().empty())
    return {};
  // The rows become one more axis of the starts. All of them may then name one window.
  const Tensors starts =
      llvm::map_to_vector<4>(op.getStarts(), [&](Value start) { return rows.terms(start); });
  const Tensor table = of(op.getInput());
  const DType wide = accumulatorFor(table.dtype(), maxOf(starts[0].shape().product()));
  return table.convert(wide)
      .apply(core::Scatter{core::Update::Sum, dimsOf(op.getAxes())},
             join(rows.terms(op.getUpdates()).convert(wide), starts))
      .convert(table.dtype());
}

} // namespace tnp::nd
