// Converts between the formats of registers and the types that operations run in.
#include "Ops/Formats.h"

#include "Machine/Half.h"

namespace standin {

Reg flushToZero(Statement &s, Type type, Reg value) {
  uint64_t exponent = type.kind == Type::Brain ? BFloat16::kInfinity : Float16::kInfinity;
  if (type.bits > 16)
    exponent = runsInFloat(type) ? toBits(HUGE_VALF) : toBits(HUGE_VAL);
  Handler flush = lanewise(
      [](uint64_t a, uint64_t exponent, uint64_t sign) { return a & exponent ? a : a & sign; });
  return s.compute(flush, value, s.constant(exponent),
                   s.constant(static_cast<uint64_t>(1) << (type.bits - 1)));
}

Reg unpack(Statement &s, Type type, Reg value, bool flush, unsigned element) {
  if (element)
    value = s.compute(lanewise([](uint32_t pair) { return pair >> 16; }), value);
  if (flush)
    value = flushToZero(s, type, value);
  if (type.bits > 16)
    return value;
  return s.compute(type.kind == Type::Brain
                       ? lanewise([](uint16_t a) { return BFloat16::widen(a); })
                       : lanewise([](uint16_t a) { return Float16::widen(a); }),
                   value);
}

Reg narrow(Statement &s, Type type, Reg value) {
  return s.compute(type.kind == Type::Brain ? lanewise([](double a) { return BFloat16::narrow(a); })
                                            : lanewise([](double a) { return Float16::narrow(a); }),
                   value);
}

Reg saturate(Statement &s, Type type, Reg value) {
  return s.compute(runsInFloat(type)
                       ? lanewise([](float a) { return a > 0 ? std::min(a, 1.0F) : 0; })
                       : lanewise([](double a) { return a > 0 ? std::min(a, 1.0) : 0; }),
                   value);
}

std::optional<int> takeRounding(Statement &s, bool integral) {
  int index =
      integral ? s.takeOneOf({"rni", "rzi", "rmi", "rpi"}) : s.takeOneOf({"rn", "rz", "rm", "rp"});
  if (index < 0)
    return std::nullopt;
  return std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[index];
}

void finish(Statement &s, Reg value) {
  // Most statements are one instruction, which can write the result itself.
  if (value >= kFirstScratch && value < kFirstDeclared && s.kernel.code.back().regs[0] == value)
    s.kernel.code.back().regs[0] = s.reg(0);
  else
    s.emit(kMove, {s.reg(0), value});
}

void finishPair(Statement &s, Reg low, Reg high) {
  s.emit(lanewise([](uint16_t low, uint32_t high) { return high << 16 | low; }),
         {s.reg(0), low, high});
}

} // namespace standin
