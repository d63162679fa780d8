// The transposes of the linear ops. Each rule gives what `ct`, the result's cotangent, adds to
// that of one operand. Of that operand it may read the type alone.
//
// A complex number counts as a pair of reals, so a factor turns into its conjugate.
#include "NDArray/IR/NDArray.h"
#include "NDArray/Rules/Accumulation.h"
#include "NDArray/Rules/Starts.h"

namespace tnp::nd {
using core::concat;
using core::Dims;
using core::range;

Tensor AddOp::transpose(const Primals &, unsigned, Tensor ct) { return ct; }
Tensor SubtractOp::transpose(const Primals &, unsigned operand, Tensor ct) {
  return operand == 0 ? ct : -ct;
}
Tensor MultiplyOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  return ct * (operand == 0 ? p.y : p.x).conjugate();
}
Tensor DivideOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  return operand == 0 ? ct / p.y.conjugate() : Tensor();
}
Tensor NegativeOp::transpose(const Primals &, unsigned, Tensor ct) { return -ct; }
Tensor SelectOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  return jvp(p, operand, ct);
}
Tensor ConvertOp::transpose(const Primals &p, unsigned, Tensor ct) {
  return ct.convert(p.x.dtype());
}

Tensor PartOp::transpose(const Primals &, unsigned, Tensor ct) {
  const Tensor zero = ct.filledWith(0);
  return getImaginary() ? zero.apply(core::MakeComplex{}, ct) : ct.apply(core::MakeComplex{}, zero);
}

Tensor ComplexOp::transpose(const Primals &, unsigned operand, Tensor ct) {
  return ct.apply(core::Part{operand == 1});
}

Tensor CopyOp::transpose(const Primals &, unsigned, Tensor ct) { return ct.apply(getPrimitive()); }

Tensor BroadcastOp::transpose(const Primals &p, unsigned, Tensor ct) {
  Dims unstretched;
  for (auto [extent, axis] : llvm::zip_equal(p.x.shape().extents(), getAxes()))
    if (core::surelyEqual(extent, ct.extent(axis)))
      unstretched.push_back(axis);
  return ct.sum(core::otherAxes(unstretched, ct.rank())).reshape(p.x.shape());
}
Tensor ReshapeOp::transpose(const Primals &p, unsigned, Tensor ct) {
  return ct.reshape(p.x.shape());
}
Tensor TransposeOp::transpose(const Primals &, unsigned, Tensor ct) {
  return ct.transpose(core::inversePermutation(dimsOf(getPermutation())));
}
Tensor SliceOp::transpose(const Primals &p, unsigned, Tensor ct) {
  return ct.apply(core::Pad{p.x.shape(), getStarts(), dimsOf(getSteps())});
}
Tensor PadOp::transpose(const Primals &p, unsigned, Tensor ct) {
  return ct.apply(core::StridedSlice{p.x.shape(), getStarts(), dimsOf(getSteps())});
}

Tensor ConcatOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  const auto axis = static_cast<int64_t>(getAxis());
  Extent start = 0;
  for (const mlir::Value earlier : getInputs().take_front(operand))
    start += shapeOf(earlier).extent(axis);
  return ct.slice(axis, start, p.operands[operand].extent(axis));
}

Tensor GatherOp::transpose(const Primals &p, unsigned, Tensor ct) {
  return p.x.filledWith(0).apply(core::Scatter{core::Update::Sum, dimsOf(getAxes()), getUnique()},
                                 join(ct, llvm::ArrayRef(p.operands).drop_front()));
}

/// Which of `places` have no later one that is the same.
static Tensor areLast(Tensor places) {
  const Extent count = places.extent(0), pairs = max(count - 1, 0);
  const Tensor order = places.apply(core::Sort{true}), sorted = places.takeAlong(0, order, true);
  const Tensor hasLater =
      (sorted.slice(0, 0, pairs) == sorted.slice(0, 1, pairs)).apply(core::Pad{count, 0, 1});
  return hasLater.filledWith(false).apply(core::Scatter{core::Update::Set, 0, true},
                                          {(hasLater == 0).reshape({count, 1}), order});
}

Tensor ScatterOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  const Tensors starts(llvm::drop_begin(p.operands, 2));
  if (getUpdate() == core::Update::Sum)
    return operand == 0 ? ct : ct.apply(gatherOf(*this), starts);
  if (getUpdate() != core::Update::Set)
    return {};
  if (operand == 0)
    return ct.apply(getPrimitive(), join(p.y.filledWith(0), starts));
  const Tensor read = ct.apply(gatherOf(*this), starts);
  if (getUnique() || starts.empty())
    return read;
  // An update that was overwritten gets nothing. For a few, sorting shows which were not.
  const Shape shape = starts[0].shape();
  const Dims windowAxes = range(core::rankOf(shape), read.rank());
  const core::Gather windows = gatherOf(*this);
  if (const Tensor places = placesIfFew(windows, starts, ct.shape()))
    return select(areLast(places).reshape(shape).repeatAlong(windowAxes, read.shape()), read,
                  read.filledWith(0));
  // Else scattering their numbers does.
  const Extent count = shape.product();
  const Tensor numbers = starts[0].reshape(count).positionsAlong(0).reshape(shape).repeatAlong(
      windowAxes, read.shape());
  const Tensor last = constant(ct.builder(), 0, {ct.shape(), int64})
                          .apply(getPrimitive(), join(numbers, starts))
                          .apply(windows, starts);
  return select(last == numbers, read, read.filledWith(0));
}

Tensor FourierOp::transpose(const Primals &, unsigned, Tensor ct) {
  const auto [axis, inverse] = primitiveOf<core::Fourier>(*this);
  return ct.apply(core::Fourier{axis, !inverse});
}

Tensor CumulativeOp::transpose(const Primals &, unsigned, Tensor ct) {
  const auto axis = static_cast<int64_t>(getAxis());
  const Extent count = ct.extent(axis);
  const auto flip = [&](Tensor t) { return t.slice(axis, count - 1, count, -1); };
  if (getCombiner() != core::Combiner::Sum)
    return {};
  const DType accumulator = accumulatorFor(ct.dtype(), maxOf(count));
  return flip(flip(ct).convert(accumulator).apply(getPrimitive())).convert(ct.dtype());
}

Tensor ReduceOp::transpose(const Primals &p, unsigned, Tensor ct) {
  if (getCombiner() != core::Combiner::Sum)
    return {};
  return ct.convert(p.x.dtype()).repeatAlong(dimsOf(getAxes()), p.x.shape());
}

/// `axes`, reordered as sorting their `partners` would.
static Dims orderedBy(const Dims &axes, const Dims &partners) {
  Dims order = range(0, core::rankOf(axes));
  llvm::sort(order, [&](int64_t a, int64_t b) { return partners[a] < partners[b]; });
  return core::pick(axes, order);
}

// The cotangent takes the place of its operand, so a plain matmul needs no final transpose.
Tensor DotGeneralOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  const auto [lhs, rhs] = primitiveOf<core::DotGeneral>(*this);
  const Dims lhsFree = lhs.freeAxes(p.x.rank()), rhsFree = rhs.freeAxes(p.y.rank());
  const int64_t lhsBegin = core::rankOf(lhs.batch), rhsBegin = lhsBegin + core::rankOf(lhsFree);
  const Dims batch = range(0, lhsBegin);
  if (operand == 0) {
    const core::DotGeneral dot{{batch, range(rhsBegin, ct.rank())}, {rhs.batch, rhsFree}};
    const Dims axes = concat(lhs.batch, lhsFree, orderedBy(lhs.contracting, rhs.contracting));
    return ct.apply(dot, p.y.conjugate()).transpose(core::inversePermutation(axes));
  }
  const core::DotGeneral dot{{lhs.batch, lhsFree}, {batch, range(lhsBegin, rhsBegin)}};
  const Dims axes = concat(rhs.batch, orderedBy(rhs.contracting, lhs.contracting), rhsFree);
  return p.x.conjugate().apply(dot, ct).transpose(core::inversePermutation(axes));
}

// Conjugating the sides and the solution leaves the factors as they are.
Tensor SolveOp::transpose(const Primals &p, unsigned operand, Tensor ct) {
  if (operand != 1)
    return {};
  const auto [structure, transposed] = primitiveOf<core::Solve>(*this);
  return p.x
      .apply(core::Solve{structure, !transposed},
             join(ct.conjugate(), llvm::ArrayRef(p.operands).drop_front(2)))
      .conjugate();
}

} // namespace tnp::nd
