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

Tensor CompareOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor SelectOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor ConvertOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }

Tensor CopyOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor BitcastOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor PartOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor ComplexOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor StopGradientOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }
Tensor SortOp::batch(const Batch &batch) { return batch.applyToStacked(getPrimitive()); }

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

Tensor ConcatOp::batch(const Batch &batch) {
  return batch.applyToStacked(core::Concat{static_cast<int64_t>(getAxis()) + 1});
}

/// The stacked starts, which follow `skipped` other operands; nothing if all rows share them.
static Tensors stackedStarts(const Batch &batch, unsigned skipped) {
  Tensors starts;
  if (llvm::any_of(llvm::drop_begin(batch.operands, skipped),
                   [](auto &each) { return each.stacked; }))
    for (unsigned operand = skipped; operand < batch.operands.size(); ++operand)
      starts.push_back(batch.stacked(operand));
  return starts;
}

static Tensors sharedOperands(const Batch &batch, unsigned skipped) {
  return llvm::map_to_vector<4>(llvm::drop_begin(batch.operands, skipped),
                                [](const Batch::Operand &each) { return each.tensor; });
}

// Where the starts differ by row, the row's number is one more start. Else a window spans all rows.
Tensor GatherOp::batch(const Batch &batch) {
  const auto [axes, window, unique] = primitiveOf<core::Gather>(*this);
  const auto [x, isStacked] = batch.operands[0];
  const Tensors starts = stackedStarts(batch, 1);
  if (!isStacked)
    return x.apply(core::Gather{axes, window, false}, starts);
  if (starts.empty())
    return x
        .apply(core::Gather{shifted(axes), concat(batch.size, window), unique},
               sharedOperands(batch, 1))
        .moveAxis(getType().getRank() - core::rankOf(window), 0);
  return x
      .apply(core::Gather{concat(0, shifted(axes)), concat(1, window), unique},
             join(starts[0].positionsAlong(0), starts))
      .reshape(concat(batch.size, specOf(*this).shape));
}

Tensor ScatterOp::batch(const Batch &batch) {
  const auto [update, axes, unique] = primitiveOf<core::Scatter>(*this);
  const Tensor x = batch.stacked(0), updates = batch.stacked(1);
  const int64_t startRank = updates.rank() - x.rank();
  const Tensors starts = stackedStarts(batch, 2);
  if (starts.empty())
    return x.apply(core::Scatter{update, shifted(axes), unique},
                   join(updates.moveAxis(0, startRank), sharedOperands(batch, 2)));
  Shape shape = updates.shape();
  shape.insert(1 + startRank, 1);
  return x.apply(core::Scatter{update, concat(0, shifted(axes)), unique},
                 join(updates.reshape(shape), starts[0].positionsAlong(0), starts));
}

Tensor CumulativeOp::batch(const Batch &batch) {
  const auto [combiner, axis] = primitiveOf<core::Cumulative>(*this);
  return batch.stacked().apply(core::Cumulative{combiner, axis + 1});
}

Tensor FourierOp::batch(const Batch &batch) {
  const auto [axis, inverse] = primitiveOf<core::Fourier>(*this);
  return batch.stacked().apply(core::Fourier{axis + 1, inverse});
}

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
  return product.moveAxis(rows, 0);
}

// If all rows share the matrices, their sides become more columns.
Tensor SolveOp::batch(const Batch &batch) {
  if (batch.operands[0].stacked ||
      llvm::any_of(llvm::drop_begin(batch.operands, 2), std::mem_fn(&Batch::Operand::stacked)))
    return batch.applyToStacked(getPrimitive());
  const Tensor sides = batch.stacked(1).moveAxis(0, getType().getRank());
  Shape wide = specOf(*this).shape;
  wide.set(wide.size() - 1, wide.extents().back() * batch.size);
  return batch.operands[0]
      .tensor.apply(getPrimitive(), join(sides.reshape(wide), sharedOperands(batch, 2)))
      .reshape(sides.shape())
      .moveAxis(getType().getRank(), 0);
}

} // namespace tnp::nd
