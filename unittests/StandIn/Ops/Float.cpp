// Decodes floating-point arithmetic. Approximate instructions get the host's accurate results.
#include "Ops/Formats.h"

#include <cmath>

namespace standin {

namespace {
/// What an instruction must say about the accuracy of its result.
enum class Accuracy : uint8_t { Exact, Rounded, RoundedOrApproximate, Approximate };

struct Operation {
  unsigned arity;
  Accuracy accuracy;
  Handler onFloat, onDouble, onHalf;
};
} // namespace

template <class Make> static Operation operation(unsigned arity, Accuracy accuracy, Make make) {
  return {arity, accuracy, make(float()), make(double()), make(double())};
}

static int takeAccuracy(Statement &s, Accuracy accuracy) {
  if (accuracy == Accuracy::Exact)
    return FE_TONEAREST;
  if (accuracy != Accuracy::Rounded && s.takeOneOf({"approx", "full"}) >= 0)
    return FE_TONEAREST;
  if (accuracy == Accuracy::Approximate)
    s.unknown();
  if (std::optional<int> direction = takeRounding(s))
    return *direction;
  // LLVM prints `.rn` in libdevice's code too, unless it was allowed to contract.
  s.refuse("ptxas may contract an operation without a rounding modifier:");
}

static void emitFloat(Statement &s, const Operation &op) {
  Type type = s.takeType();
  int direction = takeAccuracy(s, op.accuracy);
  bool flush = s.take("ftz"), saturates = s.take("sat");
  Handler wide = runsInFloat(type) ? op.onFloat : op.onDouble;
  auto element = [&](unsigned index) {
    std::array<Reg, 3> in{};
    for (unsigned i = 0; i < op.arity; ++i)
      in[i] = unpack(s, type, s.reg(i + 1), flush, index);
    Reg value = withRounding(s, direction, [&] {
      return s.compute(type.bits == 16 ? op.onHalf : wide, in[0], in[1], in[2]);
    });
    if (saturates)
      value = saturate(s, type, value);
    if (type.bits == 16)
      value = narrow(s, type, value);
    return flush ? flushToZero(s, type, value) : value;
  };
  Reg low = element(0);
  if (type.packed)
    finishPair(s, low, element(1));
  else
    finish(s, low);
}

/// Returns `a * b + c` with an odd last bit where it is inexact, so that narrowing it rounds only
/// once. The product of two 16-bit numbers is exact.
static double fusedToOdd(double a, double b, double c) {
  double product = a * b, sum = product + c, part = sum - product;
  double error = (product - (sum - part)) + (c - part);
  if (error == 0 || !std::isfinite(sum) || (toBits(sum) & 1))
    return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

static void decodeFused(Statement &s) {
  Operation op = operation(3, Accuracy::Rounded, []<class T>(T) {
    return lanewise([](T a, T b, T c) { return std::fma(a, b, c); });
  });
  op.onHalf = lanewise([](double a, double b, double c) { return fusedToOdd(a, b, c); });
  emitFloat(s, op);
}

/// The negative zero counts as the smaller one.
template <bool Largest, bool KeepsNaN> static Operation extreme() {
  return operation(2, Accuracy::Exact, []<class T>(T) {
    return lanewise([](T a, T b) {
      if (std::isnan(a) || std::isnan(b))
        return std::isnan(a) == KeepsNaN ? a : b;
      return (a == b ? std::signbit(a) : a < b) == Largest ? b : a;
    });
  });
}

/// `F` is a generic lambda, of one operand or of two.
template <Accuracy Kind, class F> static Decoder unary(F) {
  return [](Statement &s) {
    emitFloat(s,
              operation(1, Kind, []<class T>(T) { return lanewise([](T a) { return F()(a); }); }));
  };
}

template <Accuracy Kind, class F> static Decoder binary(F) {
  return [](Statement &s) {
    emitFloat(s, operation(2, Kind, []<class T>(T) {
                return lanewise([](T a, T b) { return F()(a, b); });
              }));
  };
}

void addFloatOps(Opcodes &opcodes) {
  using enum Accuracy;
  opcodes["add"] = binary<Rounded>([](auto a, auto b) { return a + b; });
  opcodes["sub"] = binary<Rounded>([](auto a, auto b) { return a - b; });
  opcodes["mul"] = binary<Rounded>([](auto a, auto b) { return a * b; });
  opcodes["fma"] = opcodes["mad"] = decodeFused;
  opcodes["div"] = binary<RoundedOrApproximate>([](auto a, auto b) { return a / b; });
  opcodes["rcp"] = unary<RoundedOrApproximate>([](auto a) { return 1 / a; });
  opcodes["sqrt"] = unary<RoundedOrApproximate>([](auto a) { return std::sqrt(a); });
  opcodes["rsqrt"] = unary<Approximate>([](auto a) { return 1 / std::sqrt(a); });
  opcodes["ex2"] = unary<Approximate>([](auto a) { return std::exp2(a); });
  opcodes["lg2"] = unary<Approximate>([](auto a) { return std::log2(a); });
  opcodes["sin"] = unary<Approximate>([](auto a) { return std::sin(a); });
  opcodes["cos"] = unary<Approximate>([](auto a) { return std::cos(a); });
  opcodes["tanh"] = unary<Approximate>([](auto a) { return std::tanh(a); });
  opcodes["abs"] = unary<Exact>([](auto a) { return std::fabs(a); });
  opcodes["neg"] = unary<Exact>([](auto a) { return -a; });
  // PTX takes the sign from the first operand, and C from the second.
  opcodes["copysign"] = binary<Exact>([](auto a, auto b) { return std::copysign(b, a); });
  opcodes["min"] = [](Statement &s) {
    emitFloat(s, s.take("NaN") ? extreme<false, true>() : extreme<false, false>());
  };
  opcodes["max"] = [](Statement &s) {
    emitFloat(s, s.take("NaN") ? extreme<true, true>() : extreme<true, false>());
  };
}

} // namespace standin
