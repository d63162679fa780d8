// exp, log and tanh as branch-free arithmetic: within 1 ULP, and 2 for tanh.
//
// Each reduces its argument to a short interval and evaluates a polynomial there. The coefficients
// are Chebyshev fits of the functions that the comments name, highest degree first.
#include "Codegen/Loops/Expr.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>
#include <numbers>

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "Codegen/Passes.h.inc"

namespace {
struct Format {
  int mantissaBits;
  int64_t exponentBias;
  /// Beyond these, exp is 0 and infinity.
  double expLowest, expHighest;
  /// log 2, as a part that any exponent multiplies exactly, and the rest.
  double ln2High, ln2Low;
  /// (exp r - 1 - r) / r^2, for |r| <= log(2) / 2.
  ArrayRef<double> exp;
  /// (2 atanh(s) / s - 2) / s^2, in s^2, for |s| <= 3 - 2 sqrt 2.
  ArrayRef<double> log;
  /// (tanh(x) / x - 1) / x^2, in x^2, for |x| <= kTanhSeriesLimit.
  ArrayRef<double> tanh;
};

/// From here on tanh is over a half, so that computing it from exp cancels nothing.
constexpr double kTanhSeriesLimit = 0.625;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr std::array kExp32{0.000198909911, 0.00139336498, 0.00833331048,
                            0.0416664667,   0.166666672,   0.5};
constexpr std::array kLog32{0.295799494, 0.3998878, 0.666666865};
constexpr std::array kTanh32{-0.00609671418, 0.0209971797, -0.0538509078, 0.133327693,
                             -0.333333284};
constexpr Format kFloat32{23, 127, -104, 89, 0x1.62e4p-1, 0x1.7f7d1cp-20, kExp32, kLog32, kTanh32};

constexpr std::array kExp64{2.0914686968086876e-09,
                            2.5105217004720745e-08,
                            2.75572736431103e-07,
                            2.7557255400206422e-06,
                            2.4801587325547743e-05,
                            0.00019841269874820627,
                            0.0013888888888883748,
                            0.008333333333326136,
                            0.04166666666666667,
                            0.1666666666666667,
                            0.5};
constexpr std::array kLog64{0.14616449685043406, 0.15331721600556042, 0.18182889125261723,
                            0.2222221113479508,  0.28571428625975487, 0.39999999999899505,
                            0.666666666666667};
constexpr std::array kTanh64{6.485163482793113e-06,  -3.12011014257974e-05, 9.257116129556769e-05,
                             -0.0002375906496055562, 0.0005896606577757043, -0.0014557754120478055,
                             0.0035921217511549622,  -0.008863235103240878, 0.021869488519008305,
                             -0.05396825396789699,   0.13333333333333042,   -0.3333333333333333};
constexpr Format kFloat64{52,     1023,   -746,   710, 0x1.62e42fefa2p-1, 0x1.9ef35793c7673p-41,
                          kExp64, kLog64, kTanh64};
} // namespace

static Expr bitsOf(Expr x) {
  return x.cast<arith::BitcastOp>(x.builder().getIntegerType(x.type().getIntOrFloatBitWidth()));
}

static Expr polynomial(ArrayRef<double> coefficients, Expr x) {
  Expr sum = x.real(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    sum = fma(sum, x, x.real(coefficient));
  return sum;
}

/// exp x = 2^k exp r, where x = k log 2 + r.
static Expr emitExp(const Format &format, Expr x) {
  const Expr lowest = x.real(format.expLowest), highest = x.real(format.expHighest);
  x = select(highest < x, highest, x);
  x = select(lowest > x, lowest, x);

  // Adding this rounds to an integer, and leaves that plus twice the bias in the low bits.
  const Expr rounder =
      x.real(std::ldexp(1.5, format.mantissaBits) + 2.0 * static_cast<double>(format.exponentBias));
  const Expr rounded = fma(x, x.real(std::numbers::log2e), rounder);
  const Expr k = rounded - rounder;
  const Expr r = fma(k, x.real(-format.ln2Low), fma(k, x.real(-format.ln2High), x));
  const Expr power = fma(r * r, polynomial(format.exp, r), r) + x.real(1);

  // 2^k comes in two halves, since it may be too large or too small for a float by itself.
  const Expr exponents = bitsOf(rounded), half = exponents >> 1;
  const auto scale = [&](Expr exponent) {
    return (exponent << format.mantissaBits).cast<arith::BitcastOp>(x.type());
  };
  const Expr partlyScaled = power * scale(half);
  return partlyScaled * scale(exponents - half);
}

/// log x = k log 2 + 2 atanh(f / (2 + f)), where x = 2^k (1 + f) and 1 + f is within sqrt 2 of 1.
static Expr emitLog(const Format &format, Expr x) {
  const Expr zero = x.zero(), one = x.real(1);
  const Expr subnormal = x < x.real(std::ldexp(1, static_cast<int>(1 - format.exponentBias)));
  const Expr bits = bitsOf(select(subnormal, x * x.real(std::ldexp(1, format.mantissaBits)), x));
  const Expr exponent = (bits - bitsOf(x.real(std::numbers::sqrt2 / 2)))
                            .apply<arith::ShRSIOp>(bits.integer(format.mantissaBits));
  const Expr f = (bits - (exponent << format.mantissaBits)).cast<arith::BitcastOp>(x.type()) - one;
  // AVX2 converts only 32-bit integers to floats.
  const Expr narrow =
      x.type().isF32() ? exponent : exponent.cast<arith::TruncIOp>(x.builder().getI32Type());
  const Expr k =
      narrow.cast<arith::SIToFPOp>(x.type()) - select(subnormal, x.real(format.mantissaBits), zero);

  // The exact terms f and k ln2High are added last, so that only the small ones round early.
  const Expr s = f / (f + x.real(2)), z = s * s, halfSquare = x.real(0.5) * f * f;
  const Expr small =
      fma(s, fma(z, polynomial(format.log, z), halfSquare), k * x.real(format.ln2Low));
  const Expr finite = fma(k, x.real(format.ln2High), f - (halfSquare - small));

  const Expr notPositive = select(x == zero, x.real(-kInfinity), x.real(std::nan("")));
  return select(x > zero, select(x == x.real(kInfinity), x, finite), notPositive);
}

static Expr emitTanh(const Format &format, Expr x) {
  const Expr magnitude = x.apply<math::AbsFOp>(), square = x * x, one = x.real(1);
  const Expr near = fma(magnitude * square, polynomial(format.tanh, square), magnitude);
  // The derivative rule takes the same exponential.
  const Expr decay = emitExp(format, magnitude * x.real(-2));
  const Expr far = one - (decay + decay) / (decay + one);
  return select(magnitude < x.real(kTanhSeriesLimit), near, far).apply<math::CopySignOp>(x);
}

namespace {
struct ExpandMathPass : impl::ExpandMathPassBase<ExpandMathPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      const auto emit = TypeSwitch<Operation *, Expr (*)(const Format &, Expr)>(op)
                            .Case([](math::ExpOp) { return emitExp; })
                            .Case([](math::LogOp) { return emitLog; })
                            .Case([](math::TanhOp) { return emitTanh; })
                            .Default(nullptr);
      if (!emit || !isa<Float32Type, Float64Type>(op->getResult(0).getType()))
        return;
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      const Expr x(builder, op->getOperand(0));
      op->getResult(0).replaceAllUsesWith(emit(x.type().isF32() ? kFloat32 : kFloat64, x));
      op->erase();
    });
  }
};
} // namespace
} // namespace tnp::codegen
