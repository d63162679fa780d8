// Decodes integer arithmetic.
#include "Ops/Lanewise.h"

namespace standin {

template <class T> using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;

constexpr Handler kAdd = lanewise([](uint64_t a, uint64_t b) { return a + b; });
constexpr Handler kSubtract = lanewise([](uint64_t a, uint64_t b) { return a - b; });

/// ptxas does not wrap a negation of 16 bits, and can drop one of 32 bits before a `min` or `max`.
/// A subtraction is a negation wherever ptxas finds that its first operand is zero.
static void requireWideNegation(const Statement &s, Type type) {
  if (type.bits < 64)
    s.refuse("ptxas may miscompile a negation of fewer than 64 bits:");
}

/// Emits `a + b` or `a - b`, with the carry flag where the statement reads or writes it.
static void emitSum(Statement &s, Type type, Reg a, Reg b) {
  bool subtracts = s.name.starts_with("sub"), readsCarry = s.name.ends_with('c');
  Handler combine = subtracts ? kSubtract : kAdd;
  Reg carryIn = readsCarry ? s.compute(kMove, kCarry) : kSink;
  if (s.take("cc")) {
    Handler carry = lanewise([](uint64_t a, uint64_t b, bool in, uint64_t mask) {
      return static_cast<__uint128_t>(a & mask) + (b & mask) + in > mask;
    });
    Handler borrow = lanewise([](uint64_t a, uint64_t b, bool in, uint64_t mask) {
      return (a & mask) < static_cast<__uint128_t>(b & mask) + in;
    });
    s.emit(subtracts ? borrow : carry, {kCarry, a, b, readsCarry ? carryIn : s.constant(0),
                                        s.constant(UINT64_MAX >> (64 - type.bits))});
  } else if (s.name == "sub") {
    requireWideNegation(s, type);
  }
  if (readsCarry)
    a = s.compute(combine, a, carryIn);
  s.emit(combine, {s.reg(0), a, b});
}

static Handler takeProduct(Statement &s, Type type) {
  if (s.take("lo"))
    return lanewise([](uint64_t a, uint64_t b) { return a * b; });
  if (s.take("wide"))
    return forInteger(s, type, []<class T>(T) {
      return lanewise([](T a, T b) { return toBits(a) * toBits(b); });
    });
  if (!s.take("hi"))
    s.unknown();
  return forInteger(s, type, []<class T>(T) {
    return lanewise([](T a, T b) { return T(Wide<T>(a) * b >> 8 * sizeof(T)); });
  });
}

// A GPU does not trap where the host would. The quotient by zero is unspecified.
template <class T> static T quotient(T a, T b) {
  if (b == 0)
    return T(-1);
  return std::is_signed_v<T> && b == T(-1) ? T(-toBits(a)) : T(a / b);
}

template <bool Largest> static void decodeExtreme(Statement &s) {
  emitInteger(s, 3, []<class T>(T) {
    return lanewise([](T a, T b) { return (a < b) == Largest ? b : a; });
  });
  if (s.take("relu"))
    s.emit(lanewise([](int32_t a) { return a < 0 ? 0 : a; }), {s.reg(0), s.reg(0)});
}

void addIntegerOps(Opcodes &opcodes) {
  for (std::string_view name : {"add", "addc", "sub", "subc"})
    opcodes[name] = [](Statement &s) { emitSum(s, s.takeType(), s.reg(1), s.reg(2)); };
  opcodes["mul"] = [](Statement &s) { s.emitOperands(takeProduct(s, s.takeType()), 3); };
  opcodes["mad"] = opcodes["madc"] = [](Statement &s) {
    Type type = s.takeType();
    emitSum(s, type, s.compute(takeProduct(s, type), s.reg(1), s.reg(2)), s.reg(3));
  };
  opcodes["div"] = [](Statement &s) {
    emitInteger(s, 3, []<class T>(T) { return lanewise([](T a, T b) { return quotient(a, b); }); });
  };
  opcodes["rem"] = [](Statement &s) {
    emitInteger(s, 3, []<class T>(T) {
      return lanewise([](T a, T b) { return toBits(a) - toBits(quotient(a, b)) * toBits(b); });
    });
  };
  opcodes["min"] = decodeExtreme<false>;
  opcodes["max"] = decodeExtreme<true>;
  opcodes["abs"] = [](Statement &s) {
    s.refuse("ptxas takes the result as not negative, even for the most negative integer:");
  };
  opcodes["neg"] = [](Statement &s) {
    requireWideNegation(s, s.takeType());
    s.emit(kSubtract, {s.reg(0), s.constant(0), s.reg(1)});
  };
}

} // namespace standin
