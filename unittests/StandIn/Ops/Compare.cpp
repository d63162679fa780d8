// Decodes comparisons and selections.
#include "Machine/Half.h"
#include "Ops/Formats.h"

namespace standin {

/// A comparison is the set of outcomes for which it holds.
constexpr unsigned kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;

static unsigned takeOutcomes(Statement &s) {
  // In the order of their sets' values.
  if (int index = s.takeOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ",
                               "leu", "gtu", "neu", "geu"});
      index >= 0)
    return index + 1;
  int index = s.takeOneOf({"lo", "ls", "hi", "hs"});
  if (index < 0)
    s.unknown();
  return std::array{kLess, kLess | kEqual, kGreater, kGreater | kEqual}[index];
}

template <class T> static Handler comparison(T) {
  return lanewise([](T a, T b, unsigned outcomes) {
    unsigned outcome = (a < b) * kLess | (a == b) * kEqual | (a > b) * kGreater;
    return ((outcome ? outcome : kUnordered) & outcomes) != 0;
  });
}

/// Returns the comparison of each element, or where there is one element and `two` results are
/// wanted, the comparison and its opposite.
static std::array<Reg, 2> compare(Statement &s, Type type, bool two) {
  unsigned outcomes = takeOutcomes(s);
  bool flush = s.take("ftz");
  int logic = s.takeOneOf({"and", "or", "xor"});
  constexpr std::array kLogic{lanewise([](bool a, bool b) { return a && b; }),
                              lanewise([](bool a, bool b) { return a || b; }),
                              lanewise([](bool a, bool b) { return a != b; })};
  std::array<Reg, 2> results{};
  for (unsigned i = 0; i < (two ? 2U : 1U); ++i) {
    Reg a = s.reg(1), b = s.reg(2);
    Handler handler = runsInFloat(type) ? comparison(float()) : comparison(double());
    if (type.isFloat()) {
      a = unpack(s, type, a, flush, type.packed ? i : 0);
      b = unpack(s, type, b, flush, type.packed ? i : 0);
    } else {
      handler = forInteger(s, type, [](auto zero) { return comparison(zero); });
    }
    results[i] = s.compute(handler, a, b, s.constant(i && !type.packed ? ~outcomes : outcomes));
    if (logic >= 0)
      results[i] = s.compute(kLogic[logic], results[i], s.reg(3));
  }
  return results;
}

static void decodeSetPredicate(Statement &s) {
  const Operand &to = s.operand(0);
  std::array<Reg, 2> results = compare(s, s.takeType(), to.count == 2);
  if (to.count != 2)
    return finish(s, results[0]);
  s.emit(kMove, {to.regs[0], results[0]});
  s.emit(kMove, {to.regs[1], results[1]});
}

static void decodeSet(Statement &s) {
  Type to = s.takeType(), from = s.takeType();
  uint64_t truth = UINT64_MAX;
  if (to.kind == Type::Brain)
    truth = BFloat16::narrow(1);
  else if (to.kind == Type::Float)
    truth = runsInFloat(to) ? toBits(1.0F) : Float16::narrow(1);
  std::array<Reg, 2> results = compare(s, from, from.packed);
  auto value = [&](Reg holds) {
    return s.compute(kSelect, s.constant(truth), s.constant(0), holds);
  };
  Reg low = value(results[0]);
  if (from.packed)
    finishPair(s, low, value(results[1]));
  else
    finish(s, low);
}

template <class T> static Handler classification() {
  return lanewise([](T a, unsigned classes) { return classes >> std::fpclassify(a) & 1; });
}

static void decodeTest(Statement &s) {
  // PTX counts the zeros as normal.
  constexpr unsigned kNormal = 1 << FP_NORMAL | 1 << FP_ZERO, kFinite = kNormal | 1 << FP_SUBNORMAL;
  constexpr std::array<unsigned, 6> kClasses{
      kFinite,     1 << FP_INFINITE, kFinite | 1 << FP_INFINITE,
      1 << FP_NAN, kNormal,          1 << FP_SUBNORMAL};
  int index = s.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  int width = s.takeOneOf({"f32", "f64"});
  if (index < 0 || width < 0)
    s.unknown();
  s.emit(width ? classification<double>() : classification<float>(),
         {s.reg(0), s.reg(1), s.constant(kClasses[index])});
}

void addCompareOps(Opcodes &opcodes) {
  opcodes["setp"] = decodeSetPredicate;
  opcodes["set"] = decodeSet;
  opcodes["testp"] = decodeTest;
  opcodes["selp"] = [](Statement &s) {
    s.takeType();
    s.emitOperands(kSelect, 4);
  };
}

} // namespace standin
