// The derivatives. Each rule gives what `d`, the tangent of one operand, adds to the result's.
//
// Higher derivatives differentiate these formulas, so it is not enough that a slope is accurate:
// its own derivatives must neither cancel nor overflow early.
#include "NDArray/IR/NDArray.h"
#include "NDArray/Rules/WithRule.h"

#include <numbers>

namespace tnp::nd {
using enum core::Opcode;

//===--- Elementwise ---===//

static Tensor sign(Tensor x) { return select(0 < x, 1, select(x < 0, -1, x.filledWith(0))); }
/// 1 - x^2. The difference cancels near 1, and the derivative of the product near 0.
static Tensor oneLessSquare(Tensor x) {
  const Tensor square = x * x;
  return select(square < 0.5, 1 - square, (1 - x) * (x + 1));
}
/// 1 - t^2, for t = tanh x. In the tails t has rounded to 1, so this comes from e = exp(-2 |x|).
/// The derivative of that form cancels near 0, so the slope has a rule of its own.
static Tensor slopeOfTanh(Tensor x, Tensor t) {
  const auto value = [](const Tensors &in) {
    if (core::isComplex(in[0].dtype())) {
      // 1 + e cancels beside a pole, where t is still accurate.
      const Tensor isLeft = in[0] < 0, sum = select(isLeft, -in[1], in[1]) + 1;
      return sum * sum * (select(isLeft, -in[0], in[0]) * -2).apply(Exp);
    }
    // The inline tanh computes 1 - |t| by these very ops, so a kernel that has both shares them.
    const Tensor e = (in[0].convert(core::computedAs(in[0].dtype())).apply(Abs) * -2).apply(Exp);
    const Tensor oneLessT = (e + e) / (e + 1);
    return (oneLessT * (2 - oneLessT)).convert(in[0].dtype());
  };
  return withRule({x, t}, value,
                  [](const Primals &p, const Tensors &d) { return d[0] * (p.y * p.result * -2); });
}
static Tensor slopeOfErf(Tensor x) { return (-x * x).apply(Exp) * (2 * std::numbers::inv_sqrtpi); }

namespace {
/// The vector (x, y), divided by the larger of the two magnitudes. One part is then the constant 1
/// or -1, so no square overflows and no derivative is a difference of nearly equal terms.
struct Direction {
  Tensor x, y, squaredLength, divisor;
};
} // namespace

static Direction directionOf(Tensor x, Tensor y) {
  const Tensor isSteep = x.apply(Abs) < y.apply(Abs), divisor = select(isSteep, y, x).apply(Abs);
  const Tensor ratio = select(isSteep, x, y) / select(divisor == 0, 1, divisor);
  return {select(isSteep, ratio, sign(x)), select(isSteep, sign(y), ratio), ratio * ratio + 1,
          divisor};
}

static Tensor slopeOfAngle(Tensor x, Tensor y, bool alongY) {
  const Direction v = directionOf(x, y);
  return (alongY ? v.x : -v.y) / v.squaredLength / v.divisor;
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
Tensor RemainderOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return operand == 0 ? d : d * -p.x.apply(FloorDivide, p.y);
}
// A factor of 0 must not meet an infinite one. So at y = 0, y x^(y - 1) is written (y / x) x^y,
// and at x = 0 the logarithm is left out.
Tensor PowerOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  const Tensor nonzero = select(p.x == 0, 1, p.x), isFlat = p.y == 0;
  if (operand == 1)
    return d * (p.result * nonzero.apply(Log));
  return d * (p.y / select(isFlat, nonzero, d.filledWith(1)) *
              p.x.apply(Power, select(isFlat, p.y, p.y - 1)));
}
Tensor MaximumOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return d * (operand == 0 ? shareIfLess(p.y, p.x) : shareIfLess(p.x, p.y));
}
Tensor MinimumOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return d * (operand == 0 ? shareIfLess(p.x, p.y) : shareIfLess(p.y, p.x));
}
Tensor NegativeOp::jvp(const Primals &, unsigned, Tensor d) { return -d; }
Tensor AbsOp::jvp(const Primals &p, unsigned, Tensor d) { return d * sign(p.x); }
Tensor CopysignOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return operand == 0 ? d * (sign(p.x) * d.filledWith(1).apply(Copysign, p.y)) : Tensor();
}
Tensor SqrtOp::jvp(const Primals &p, unsigned, Tensor d) { return d / (p.result + p.result); }
Tensor CbrtOp::jvp(const Primals &p, unsigned, Tensor d) { return d / (p.result * p.result * 3); }
// At the origin the slope counts as 0. The curvature has no bound there, so that 0 is written as a
// square root, whose derivative is not finite.
Tensor HypotOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  const Direction v = directionOf(p.x, p.y);
  const Tensor isOrigin = p.result == 0;
  const Tensor root = select(isOrigin, p.x + p.y, v.squaredLength).apply(Sqrt);
  return d * select(isOrigin, root, (operand == 0 ? v.x : v.y) / select(isOrigin, 1, root));
}
Tensor ExpOp::jvp(const Primals &p, unsigned, Tensor d) { return d * p.result; }
Tensor Exp2Op::jvp(const Primals &p, unsigned, Tensor d) {
  return d * (p.result * std::numbers::ln2);
}
Tensor Expm1Op::jvp(const Primals &p, unsigned, Tensor d) { return d * p.x.apply(Exp); }
Tensor LogOp::jvp(const Primals &p, unsigned, Tensor d) { return d / p.x; }
Tensor Log2Op::jvp(const Primals &p, unsigned, Tensor d) { return d / (p.x * std::numbers::ln2); }
Tensor Log10Op::jvp(const Primals &p, unsigned, Tensor d) { return d / (p.x * std::numbers::ln10); }
Tensor Log1pOp::jvp(const Primals &p, unsigned, Tensor d) { return d / (p.x + 1); }
Tensor SinOp::jvp(const Primals &p, unsigned, Tensor d) { return d * p.x.apply(Cos); }
Tensor CosOp::jvp(const Primals &p, unsigned, Tensor d) { return d * -p.x.apply(Sin); }
Tensor TanOp::jvp(const Primals &p, unsigned, Tensor d) {
  if (!core::isComplex(d.dtype()))
    return d * (p.result * p.result + 1);
  const Tensor i = d.filledWith(std::complex<double>(0, 1));
  return d * slopeOfTanh(i * p.x, i * p.result);
}
Tensor AsinOp::jvp(const Primals &p, unsigned, Tensor d) {
  return d / oneLessSquare(p.x).apply(Sqrt);
}
Tensor AcosOp::jvp(const Primals &p, unsigned, Tensor d) {
  return d / -oneLessSquare(p.x).apply(Sqrt);
}
Tensor AtanOp::jvp(const Primals &p, unsigned, Tensor d) {
  return core::isComplex(d.dtype()) ? d / (p.x * p.x + 1)
                                    : d * slopeOfAngle(d.filledWith(1), p.x, /*alongY=*/true);
}
Tensor Atan2Op::jvp(const Primals &p, unsigned operand, Tensor d) {
  return d * slopeOfAngle(p.y, p.x, /*alongY=*/operand == 0);
}
Tensor SinhOp::jvp(const Primals &p, unsigned, Tensor d) { return d * p.x.apply(Cosh); }
Tensor CoshOp::jvp(const Primals &p, unsigned, Tensor d) { return d * p.x.apply(Sinh); }
Tensor TanhOp::jvp(const Primals &p, unsigned, Tensor d) { return d * slopeOfTanh(p.x, p.result); }
Tensor AsinhOp::jvp(const Primals &p, unsigned, Tensor d) {
  return d / (core::isComplex(d.dtype()) ? (p.x * p.x + 1).apply(Sqrt)
                                         : p.x.apply(Hypot, d.filledWith(1)));
}
Tensor AcoshOp::jvp(const Primals &p, unsigned, Tensor d) {
  return d / ((p.x - 1).apply(Sqrt) * (p.x + 1).apply(Sqrt));
}
Tensor AtanhOp::jvp(const Primals &p, unsigned, Tensor d) { return d / oneLessSquare(p.x); }
Tensor ErfOp::jvp(const Primals &p, unsigned, Tensor d) { return d * slopeOfErf(p.x); }
Tensor ErfcOp::jvp(const Primals &p, unsigned, Tensor d) { return d * -slopeOfErf(p.x); }
Tensor SelectOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  const Tensor zero = d.filledWith(0);
  return operand == 1 ? select(p.x, d, zero) : select(p.x, zero, d);
}

//===--- Steps, and what has no derivative ---===//

Tensor FloorDivideOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor FloorOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor CeilOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor TruncOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor RintOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor BitcastOp::jvp(const Primals &, unsigned, Tensor) { return {}; }
Tensor StopGradientOp::jvp(const Primals &, unsigned, Tensor) { return {}; }

//===--- Linear ops are their own derivatives ---===//

Tensor ConvertOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor PartOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor CopyOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor BroadcastOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor ReshapeOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor TransposeOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor SliceOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor FourierOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor PadOp::jvp(const Primals &, unsigned, Tensor d) { return d.apply(getPrimitive()); }
Tensor ComplexOp::jvp(const Primals &, llvm::ArrayRef<Tensor> d) {
  return d[0].apply(getPrimitive(), d[1]);
}

Tensor ConcatOp::jvp(const Primals &, llvm::ArrayRef<Tensor> d) {
  return d[0].apply(getPrimitive(), d.drop_front());
}
Tensor GatherOp::jvp(const Primals &p, unsigned, Tensor d) {
  return d.apply(getPrimitive(), llvm::ArrayRef(p.operands).drop_front());
}
Tensor SortOp::jvp(const Primals &p, unsigned, Tensor d) {
  return d.takeAlong(d.rank() - 1, p.x.apply(core::Sort{true}), /*unique=*/true);
}

Tensor DotGeneralOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  return operand == 0 ? d.apply(getPrimitive(), p.y) : p.x.apply(getPrimitive(), d);
}

//===--- Linear systems ---===//

// From A x = b, A dx = db - dA x.
Tensor SolveOp::jvp(const Primals &p, unsigned operand, Tensor d) {
  const auto solve = [&](Tensor sides) {
    return p.x.apply(getPrimitive(), join(sides, llvm::ArrayRef(p.operands).drop_front(2)));
  };
  if (operand > 0)
    return operand == 1 ? solve(d) : Tensor();
  const auto [structure, transposed] = primitiveOf<core::Solve>(*this);
  const int64_t rows = d.rank() - 2, columns = rows + 1;
  if (structure != core::Structure::Factored) {
    const Tensor above = d.positionsAlong(columns) - d.positionsAlong(rows);
    const Tensor outside = core::isLower(structure) ? above : -above;
    d = select(outside < (core::isUnit(structure) ? 0 : 1), d, d.filledWith(0));
  }
  const core::Dims batch = core::range(0, rows);
  return -solve(
      d.apply(core::DotGeneral{{batch, transposed ? rows : columns}, {batch, rows}}, p.result));
}

} // namespace tnp::nd
