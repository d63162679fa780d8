// Stein's algorithm. Unlike Euclid's it needs no division, which no vector unit has for integers.
#include "Codegen/Math/Gcd.h"

#include "Codegen/Math/Lanes.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tnp::codegen {

/// With the top bit set, even the count for a zero is a valid shift.
static Expr trailingZeros(Expr x) {
  const Expr topBit =
      x.integer(APInt::getSignMask(x.elementType().getIntOrFloatBitWidth()).getSExtValue());
  return (x | topBit).apply<math::CountTrailingZerosOp>();
}

static Expr oddPart(Expr x) { return x.apply<arith::ShRUIOp>(trailingZeros(x)); }

Expr emitGcd(Expr a, Expr b) {
  // gcd(x, 0) is gcd(x, x). The powers of two are taken out, and the common ones put back last.
  const Values start{oddPart(select(a == a.zero(), b, a)), oddPart(select(b == b.zero(), a, b))};
  LoopBuilder loop(a.builder().getLoc(), a.builder());
  const auto differ = [&](const Values &pair) -> Value {
    return inAnyLane(Expr(loop, pair[0]) != Expr(loop, pair[1]));
  };
  // Two odd numbers have the divisors of the smaller one and the odd part of their difference.
  const auto step = [&](const Values &pair) {
    const Expr x(loop, pair[0]), y(loop, pair[1]), smaller = x.apply<arith::MinUIOp>(y);
    const Expr distance = x.apply<arith::MaxUIOp>(y) - smaller;
    // x - y ends in as many zeros as the distance does, and is ready sooner.
    const Expr odd = distance.apply<arith::ShRUIOp>(trailingZeros(x - y));
    // A lane that is done stays as it is while the others go on.
    return Values{smaller, select(x == y, y, odd)};
  };
  const Expr common(a.builder(), loop.foldWhile(start, differ, step).front());
  return common.apply<arith::ShLIOp>(trailingZeros(a | b));
}

} // namespace tnp::codegen
