// Decodes conversions between numeric types and between address spaces.
#include "Ops/Formats.h"

#include <algorithm>
#include <cmath>

namespace standin {

static uint64_t highest(Type type) {
  return UINT64_MAX >> (64 - type.bits + (type.kind == Type::Signed));
}

static int64_t lowest(Type type) { return type.kind == Type::Signed ? ~highest(type) : 0; }

/// Extends the low bits of `value` to 64.
static Reg extend(Statement &s, Type type, Reg value) {
  if (type.bits == 64)
    return value;
  return s.compute(
      type.kind == Type::Signed
          ? lanewise([](uint64_t a, uint8_t n) { return static_cast<int64_t>(a << n) >> n; })
          : lanewise([](uint64_t a, uint8_t n) { return a << n >> n; }),
      value, s.constant(64 - type.bits));
}

static Reg integerToInteger(Statement &s, Type to, Type from) {
  Reg value = extend(s, from, s.reg(1));
  if (!s.take("sat"))
    return extend(s, to, value);
  Handler clamp = lanewise([](uint64_t a, bool isSigned, int64_t low, uint64_t high) {
    return isSigned && static_cast<int64_t>(a) < 0 ? toBits(std::max(static_cast<int64_t>(a), low))
                                                   : std::min(a, high);
  });
  return s.compute(clamp, value, s.constant(from.kind == Type::Signed), s.constant(lowest(to)),
                   s.constant(highest(to)));
}

static Reg toDouble(Statement &s, Type from, Reg value, bool flush) {
  value = unpack(s, from, value, flush && runsInFloat(from));
  return runsInFloat(from)
             ? s.compute(lanewise([](float a) { return static_cast<double>(a); }), value)
             : value;
}

static Reg roundToIntegral(Statement &s, int direction, Reg value) {
  return withRounding(s, direction, [&] {
    return s.compute(lanewise([](double a) { return std::rint(a); }), value);
  });
}

static Reg floatToInteger(Statement &s, Type to, Type from) {
  std::optional<int> direction = takeRounding(s, true);
  if (!direction)
    s.unknown();
  // These conversions saturate whether or not they say so.
  s.take("sat");
  Reg value = roundToIntegral(s, *direction, toDouble(s, from, s.reg(1), s.take("ftz")));
  Handler clamp = lanewise([](double a, int64_t low, uint64_t high, uint64_t ofNaN) {
    if (std::isnan(a))
      return ofNaN;
    if (a < 0)
      return toBits(a <= static_cast<double>(low) ? low : static_cast<int64_t>(a));
    return a >= static_cast<double>(high) ? high : static_cast<uint64_t>(a);
  });
  // PTX turns a NaN into zero only where neither type has 64 bits, and else sets the top bit.
  uint64_t topBit =
      to.kind == Type::Signed ? lowest(to) : static_cast<uint64_t>(1) << (to.bits - 1);
  return s.compute(clamp, value, s.constant(lowest(to)), s.constant(highest(to)),
                   s.constant(from.bits == 64 || to.bits == 64 ? topBit : 0));
}

/// Returns a double that rounds to a narrower format as the integer would: the bits that do not
/// fit are folded into the lowest one that does.
static double foldToDouble(uint64_t bits, bool isSigned) {
  constexpr uint64_t kLost = (1 << 11) - 1;
  bool negative = isSigned && static_cast<int64_t>(bits) < 0;
  uint64_t magnitude = negative ? -bits : bits;
  if (magnitude >> 53 && magnitude & kLost)
    magnitude = (magnitude & ~kLost) | (kLost + 1);
  double value = std::fabs(static_cast<double>(magnitude));
  return negative ? -value : value;
}

static Reg integerToDouble(Statement &s, Type to, Type from, int direction) {
  Reg value = extend(s, from, s.reg(1)), isSigned = s.constant(from.kind == Type::Signed);
  if (to.bits < 64)
    return s.compute(lanewise([](uint64_t a, bool sign) { return foldToDouble(a, sign); }), value,
                     isSigned);
  // The compiler's unsigned conversion subtracts, which gives -0 when rounding down.
  Handler convert = lanewise([](uint64_t a, bool sign) {
    return sign ? static_cast<double>(static_cast<int64_t>(a)) : std::fabs(static_cast<double>(a));
  });
  return withRounding(s, direction, [&] { return s.compute(convert, value, isSigned); });
}

static void decodeToFloat(Statement &s, Type to, Type from) {
  std::optional<int> integral = takeRounding(s, true), rounding = takeRounding(s);
  if (!rounding && (!from.isFloat() || to.bits < from.bits))
    s.unknown();
  int direction = rounding.value_or(FE_TONEAREST);
  bool flush = s.take("ftz"), saturates = s.take("sat");
  auto convert = [&](size_t operand) {
    Reg value = from.isFloat() ? toDouble(s, from, s.reg(operand), flush)
                               : integerToDouble(s, to, from, direction);
    if (integral)
      value = roundToIntegral(s, *integral, value);
    if (saturates)
      value = saturate(s, {Type::Float, 64}, value);
    if (to.bits == 64)
      return value;
    value = withRounding(s, direction, [&] {
      return runsInFloat(to)
                 ? s.compute(lanewise([](double a) { return static_cast<float>(a); }), value)
                 : narrow(s, to, value);
    });
    return flush && runsInFloat(to) ? flushToZero(s, to, value) : value;
  };
  Reg first = convert(1);
  if (to.packed)
    finishPair(s, convert(2), first);
  else
    finish(s, first);
}

void addConvertOps(Opcodes &opcodes) {
  opcodes["cvt"] = [](Statement &s) {
    Type to = s.takeType(), from = s.takeType();
    if (to.isFloat())
      decodeToFloat(s, to, from);
    else
      finish(s, from.isFloat() ? floatToInteger(s, to, from) : integerToInteger(s, to, from));
  };
  opcodes["cvta"] = [](Statement &s) {
    Space space = s.takeSpace();
    if (space == Space::Generic || !s.take("u64"))
      s.unknown();
    s.emit(lanewise([](uint64_t address, uint64_t shift) { return address + shift; }),
           {s.reg(0), s.reg(1), s.constant(s.take("to") ? -window(space) : window(space))});
  };
}

} // namespace standin
