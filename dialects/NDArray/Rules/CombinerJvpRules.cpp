// The derivatives of the ops that combine elements. A product never divides by a factor, which may
// be zero, and the winners of a maximum or a minimum share evenly.
#include "NDArray/IR/NDArray.h"

namespace tnp::nd {
using core::Dims;

namespace {
/// A value and its tangent, whose first axis holds the factors of a product.
struct Factors {
  Factors slice(int64_t start, int64_t count) const {
    return {x.slice(0, start, count), d.slice(0, start, count)};
  }

  Factors operator*(const Factors &other) const { return {x * other.x, d * other.x + other.d * x}; }

  Factors product() const {
    const int64_t count = x.shape()[0], half = count / 2;
    if (count == 1)
      return *this;
    const Factors paired = (slice(0, half) * slice(half, half)).product();
    return count % 2 == 0 ? paired : paired * slice(count - 1, 1);
  }

  /// Each round doubles the number of factors that each row holds.
  Factors runningProduct() const {
    const int64_t count = x.shape()[0];
    Factors run = *this;
    for (int64_t done = 1; done < count; done *= 2) {
      const Factors head = run.slice(0, done);
      const Factors tail = run.slice(0, count - done) * run.slice(done, count - done);
      run = {head.x.apply(core::Concat{0}, tail.x), head.d.apply(core::Concat{0}, tail.d)};
    }
    return run;
  }

  Tensor x, d;
};
} // namespace

static Tensor productTangent(Tensor x, Tensor d, const Dims &axes) {
  const Dims kept = core::otherAxes(axes, x.rank());
  const Shape keptShape = core::pick(x.shape(), kept);
  const int64_t count = core::elementCount(core::pick(x.shape(), axes));
  const auto gather = [&](Tensor tensor) {
    return tensor.transpose(core::concat(axes, kept))
        .reshape({count, core::elementCount(keptShape)});
  };
  return Factors{gather(x), gather(d)}.product().d.reshape(keptShape);
}

Tensor ReduceOp::jvp(const Primals &p, unsigned, Tensor d) {
  if (getCombiner() == CombinerKind::sum)
    return d.apply(getPrimitive());
  if (core::elementCount(d.shape()) == 0)
    return {};
  const Dims axes = dimsOf(getAxes());
  const DType dtype = p.result.dtype();
  const Tensor x = p.x.convert(dtype);
  if (getCombiner() == CombinerKind::prod)
    return productTangent(x, d.convert(dtype), axes);
  const Tensor winners = (x == p.result.repeatAlong(axes, x.shape())).convert(dtype);
  return (d.convert(dtype) * winners).sum(axes) / winners.sum(axes);
}

Tensor CumulativeOp::jvp(const Primals &p, unsigned, Tensor d) {
  const auto axis = static_cast<int64_t>(getAxis());
  if (getCombiner() == CombinerKind::sum)
    return d.apply(getPrimitive());
  if (getCombiner() == CombinerKind::prod)
    return Factors{p.x.moveAxis(axis, 0), d.moveAxis(axis, 0)}.runningProduct().d.moveAxis(0, axis);
  // The latest element that equals the running result is the one that gave it.
  const Tensor positions =
      select(p.x == p.result, d.positionsAlong(axis), d.positionsAlong(axis).filledWith(0));
  return d.takeAlong(axis, positions.apply(core::Cumulative{core::Combiner::Max, axis}), false);
}

Tensor ScatterOp::jvp(const Primals &p, llvm::ArrayRef<Tensor> d) {
  using enum core::Update;
  const auto [update, axes, unique] = primitiveOf<core::Scatter>(*this);
  const Tensors starts(llvm::drop_begin(p.operands, 2));
  const auto scatter = [&](core::Update how, Tensor into, Tensor updates) {
    return into.apply(core::Scatter{how, axes, unique}, join(updates, starts));
  };
  const auto gather = [&](Tensor whole) { return whole.apply(gatherOf(*this), starts); };
  if (update == Set || update == Sum)
    return scatter(update, d[0], d[1]);

  // Without rivals, nothing as large as the whole array is needed.
  if (unique) {
    const Tensor old = gather(p.x), dOld = gather(d[0]);
    if (update == Prod)
      return scatter(Set, d[0], dOld * p.y + d[1] * old);
    const Tensor won = update == Max ? shareIfLess(old, p.y) : shareIfLess(p.y, old);
    return scatter(Set, d[0], dOld * (1 - won) + d[1] * won);
  }
  const Tensor zeros = p.x.filledWith(0), ones = p.x.filledWith(1);
  if (update != Prod) {
    const Tensor kept = (p.x == p.result).convert(p.x.dtype());
    const Tensor won = (p.y == gather(p.result)).convert(p.x.dtype());
    return scatter(Sum, d[0] * kept, d[1] * won) / scatter(Sum, kept, won);
  }

  // The product of an update's rivals, from those that are not zero and those that are. A single
  // zero among them is their sum.
  const Tensor isZero = p.y == 0, count = isZero.convert(p.x.dtype());
  const Tensor nonzero = select(isZero, 1, p.y), zero = select(isZero, p.y, p.y.filledWith(0));
  const Tensor zeroRivals = gather(scatter(Sum, zeros, count)) - count;
  const Tensor ofZeros = select(
      zeroRivals == 0, 1, select(1 < zeroRivals, 0, gather(scatter(Sum, zeros, zero)) - zero));
  const Tensor rivals = gather(scatter(Prod, p.x, nonzero)) / nonzero * ofZeros;
  return scatter(Sum, d[0] * scatter(Prod, ones, p.y), d[1] * rivals);
}

} // namespace tnp::nd
