// Brings large arguments into the range in which SLEEF's functions hold.
#include "Codegen/Loops/Expr.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_EXTENDMATHRANGEPASS
#include "Codegen/Passes.h.inc"

/// Where `op` grows like exp, f(x) is e^2 f(x - 2). Where it grows like log, f(x) is twice f of a
/// square root.
static void extend(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  const Expr x(b, op->getOperand(0));
  const bool isExponential = isa<math::SinhOp, math::CoshOp>(op);
  const Expr size = x.apply<math::AbsFOp>();
  // Just short of where the library gives up.
  const double limit =
      isExponential ? (x.type().isF32() ? 88 : 708) : (x.type().isF32() ? 1.4e19 : 1e154);
  const Expr isLarge = size > x.real(limit);
  const Expr reduced =
      isExponential ? size - x.real(2)
                    : (isa<math::Log1pOp>(op) ? size : size * x.real(0.5)).apply<math::SqrtOp>();
  op->setOperand(0, select(isLarge, reduced.apply<math::CopySignOp>(x), x));
  const Expr factor = select(isLarge, x.real(isExponential ? std::exp(2.0) : 2), x.real(1));
  b.setInsertionPointAfter(op);
  const Value scaled = Expr(b, op->getResult(0)) * factor;
  op->getResult(0).replaceAllUsesExcept(scaled, scaled.getDefiningOp());
}

/// The library overflows a little early, so the largest powers are squares.
static void extendPower(math::PowFOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  const Expr x(b, op.getLhs()), y(b, op.getRhs());
  const Expr size = x.apply<math::AbsFOp>(), half = y * y.real(0.5), one = x.real(1);
  const Expr isWhole = y.apply<math::FloorOp>() == y, isOdd = half.apply<math::FloorOp>() != half;
  constexpr double kLogOfNearlyLargest = 709.78;
  // Bases for which the power is a special value are left to the library.
  const Expr isLarge = (y * size.apply<math::LogOp>() > x.real(kLogOfNearlyLargest)) &
                       ((x > x.zero()) | isWhole) & (size > x.zero()) & (size < x.real(INFINITY));
  const Expr root = select(isLarge, size, x).apply<math::PowFOp>(select(isLarge, half, y));
  const Expr factor = select(isLarge, select((x < x.zero()) & isOdd, -root, root), one);
  // Squaring could round the largest float up.
  IRRewriter(op).replaceOp(op, Value(select(y == one, x, root * factor)));
}

namespace {

struct ExtendMathRangePass : impl::ExtendMathRangePassBase<ExtendMathRangePass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (isa<math::SinhOp, math::CoshOp, math::AsinhOp, math::AcoshOp, math::Log1pOp>(op) &&
          isa<Float32Type, Float64Type>(op->getResult(0).getType()))
        extend(op);
      else if (auto power = dyn_cast<math::PowFOp>(op); power && power.getType().isF64())
        extendPower(power);
    });
  }
};

} // namespace
} // namespace tnp::codegen
