// The derivatives. Each rule gives what `d`, the tangent of one operand, adds to the result's.
#include "NDArray/IR/NDArray.h"

namespace tnp::nd {
using core::Dims;

//===--- Elementwise ---===//

/// 1 where `a < b`, a half where they tie, and 0 elsewhere.
static Tensor shareIfLess(Tensor a, Tensor b) {
  const Tensor otherwise = select(a == b, a.filledWith(0.5), a.filledWith(0));
  return select(a < b, a.filledWith(1), otherwise);
}

Tensor AddOp::jvp(const Primals &, unsigned, Tensor d) { return d; }
Tensor SubtractOp::jvp(const Primals &, unsigned operand, Tensor d) {
  return operand == 0 ? d : -d;
}
Tensor MultiplyOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return d * (operand == 0 ? p.y : p.x);
}
Tensor DivideOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return operand == 0 ? d / p.y : d * -(p.result / p.y);
}
Tensor FloorDivideOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor RemainderOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return operand == 0 ? d : d * -p.x.apply(core::Arithmetic{core::Opcode::FloorDivide}, p.y);
}
Tensor MaximumOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return d * (operand == 0 ? shareIfLess(p.y, p.x) : shareIfLess(p.x, p.y));
}
Tensor MinimumOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return d * (operand == 0 ? shareIfLess(p.x, p.y) : shareIfLess(p.y, p.x));
}
Tensor NegativeOp::jvp(const Primals &, unsigned, Tensor d) { return -d; }
Tensor AbsOp::jvp(const Primals &p, unsigned, Tensor d) {
  const Tensor zero = d.filledWith(0);
  const Tensor otherwise = select(p.x < zero, d.filledWith(-1), zero);
  return d * select(zero < p.x, d.filledWith(1), otherwise);
}
Tensor ExpOp::jvp(const Primals &p, unsigned, Tensor d) { return d * p.result; }
Tensor LogOp::jvp(const Primals &p, unsigned, Tensor d) { return d / p.x; }
Tensor TanhOp::jvp(const Primals &p, unsigned, Tensor d) {
  const Tensor one = d.filledWith(1);
  return d * ((one - p.result) * (one + p.result));
}
Tensor SqrtOp::jvp(const Primals &p, unsigned, Tensor d) { return d / (p.result + p.result); }
Tensor SelectOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  const Tensor zero = d.filledWith(0);
  return operand == 1 ? select(p.x, d, zero) : select(p.x, zero, d);
}

//===--- Linear ops are their own derivatives ---===//

Tensor ConvertOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor BroadcastOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor ReshapeOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor TransposeOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor SliceOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor PadOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor DotGeneralOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return operand == 0 ? d.apply(getPrimitive(), p.y) : p.x.apply(getPrimitive(), d);
}

//===--- Reductions ---===//

namespace {
/// A value and its tangent, whose first axis holds the factors of a product.
struct Factors {
  Factors slice(int64_t start, int64_t count) const {
    core::StridedSlice window{x.shape(), core::repeated(0, x.rank()), core::repeated(1, x.rank())};
    window.shape[0] = count;
    window.starts[0] = start;
    return {x.apply(window), d.apply(window)};
  }

  Factors operator*(const Factors &other) const { return {x * other.x, d * other.x + other.d * x}; }

  /// Multiplies halves, and so never divides by a factor, which may be zero.
  Factors product() const {
    const int64_t count = x.shape()[0], half = count / 2;
    if (count == 1)
      return *this;
    const Factors paired = (slice(0, half) * slice(half, half)).product();
    return count % 2 == 0 ? paired : paired * slice(count - 1, 1);
  }

  Tensor x, d;
};
} // namespace

static Tensor productTangent(Tensor x, Tensor d, const Dims &axes) {
  const Dims kept = core::otherAxes(axes, x.rank());
  const Shape keptShape = core::pick(x.shape(), kept);
  const int64_t count = core::elementCount(core::pick(x.shape(), axes));
  if (count == 0)
    return {};
  const auto gather = [&](Tensor tensor) {
    return tensor.transpose(core::concat(axes, kept))
        .reshape({count, core::elementCount(keptShape)});
  };
  return Factors{gather(x), gather(d)}.product().d.reshape(keptShape);
}

Tensor ReduceOp::jvp(const Primals &p, unsigned, Tensor d) {
  if (getCombiner() == CombinerKind::sum)
    return d.apply(getPrimitive());
  const Dims axes = dimsOf(getAxes());
  const DType dtype = p.result.dtype();
  const Tensor x = p.x.convert(dtype);
  if (getCombiner() == CombinerKind::prod)
    return productTangent(x, d.convert(dtype), axes);
  const Tensor winners = (x == p.result.repeatAlong(axes, x.shape())).convert(dtype);
  return (d.convert(dtype) * winners).sum(axes) / winners.sum(axes);
}

} // namespace tnp::nd
