// The batching rules. Rows always run along the first axis: fusion makes the transposes that keep
// them there free, and each rule is left with one case.
#include "NDArray/IR/NDArray.h"

namespace tnp::nd {
using core::concat;
using core::Dims;

/// `axes`, once a new axis has gone before them.
static Dims shifted(Dims axes) {
  for (int64_t &axis : axes)
    ++axis;
  return axes;
}

Tensor CompareOp::batch(const Batch &batch) { return batch.applyElementwise(getPrimitive()); }
Tensor SelectOp::batch(const Batch &batch) { return batch.applyElementwise(getPrimitive()); }
Tensor ConvertOp::batch(const Batch &batch) { return batch.applyElementwise(getPrimitive()); }

Tensor BroadcastOp::batch(const Batch &batch) {
  const auto [shape, axes] = primitiveOf<core::Broadcast>(*this);
  return batch.stacked().apply(
      core::Broadcast{concat(batch.size, shape), concat(0, shifted(axes))});
}

Tensor ReshapeOp::batch(const Batch &batch) {
  return batch.stacked().reshape(concat(batch.size, specOf(*this).shape));
}

Tensor TransposeOp::batch(const Batch &batch) {
  return batch.stacked().transpose(concat(0, shifted(dimsOf(getPermutation()))));
}

template <class Window> static Tensor batchWindow(const Batch &batch, PrimitiveOp op) {
  const auto [shape, starts, steps] = primitiveOf<Window>(op);
  return batch.stacked().apply(
      Window{concat(batch.size, shape), concat(0, starts), concat(1, steps)});
}

Tensor SliceOp::batch(const Batch &batch) { return batchWindow<core::StridedSlice>(batch, *this); }
Tensor PadOp::batch(const Batch &batch) { return batchWindow<core::Pad>(batch, *this); }

Tensor ReduceOp::batch(const Batch &batch) {
  const auto [combiner, axes, accumulator] = primitiveOf<core::Reduce>(*this);
  return batch.stacked().apply(core::Reduce{combiner, shifted(axes), accumulator});
}

Tensor ArgReduceOp::batch(const Batch &batch) {
  const auto [combiner, axis] = primitiveOf<core::ArgReduce>(*this);
  return batch.stacked().apply(core::ArgReduce{combiner, axis + 1});
}

// The rows of a single stacked operand become a free axis, which makes one large product of them.
Tensor DotGeneralOp::batch(const Batch &batch) {
  const auto &[lhs, lhsStacked] = batch.operands[0];
  const auto &[rhs, rhsStacked] = batch.operands[1];
  auto dot = primitiveOf<core::DotGeneral>(*this);
  if (lhsStacked)
    dot.lhs = {shifted(dot.lhs.batch), shifted(dot.lhs.contracting)};
  if (rhsStacked)
    dot.rhs = {shifted(dot.rhs.batch), shifted(dot.rhs.contracting)};
  if (lhsStacked && rhsStacked) {
    dot.lhs.batch.insert(0, 0);
    dot.rhs.batch.insert(0, 0);
    return lhs.apply(dot, rhs);
  }
  const Tensor product = lhs.apply(dot, rhs);
  const int64_t rows =
      lhsStacked ? core::rankOf(dot.lhs.batch) : lhs.rank() - core::rankOf(dot.lhs.contracting);
  return product.transpose(concat(rows, core::otherAxes(rows, product.rank())));
}

} // namespace tnp::nd
