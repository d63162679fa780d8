// Turns a function of one thread's operands into the handler of a warp's instruction.
#pragma once

#include "Machine/Warp.h"
#include "Ptx/Statement.h"

#include <utility>

namespace standin {

template <class T> T fromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else if constexpr (std::is_same_v<T, bool>)
    return bits & 1;
  else
    return T(bits);
}

/// Extends integers according to their sign.
template <class T> uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(value);
  else
    return uint64_t(value);
}

template <class F, class Signature = decltype(&F::operator())> struct Lanewise;

template <class F, class Result, class... Args> struct Lanewise<F, Result (F::*)(Args...) const> {
  static void run(Warp &warp, const Instruction &instruction) {
    apply(warp, instruction, std::index_sequence_for<Args...>());
  }

  template <size_t... I>
  static void apply(Warp &warp, const Instruction &instruction, std::index_sequence<I...>) {
    uint64_t *result = warp.regs[instruction.regs[0]].data();
    std::array operands{warp.regs[instruction.regs[I + 1]].data()...};
    auto one = [&](unsigned lane) {
      result[lane] = toBits(F()(fromBits<Args>(operands[I][lane])...));
    };
    if (warp.active == kAllLanes) {
      // Vectorized or fully unrolled copies of some hundred handlers would slow the build.
#pragma clang loop vectorize(disable) unroll_count(4)
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        one(lane);
      return;
    }
    for (uint32_t rest = warp.active; rest; rest &= rest - 1)
      one(std::countr_zero(rest));
  }
};

/// The types of the lambda's parameters say how the registers are read.
template <class F> constexpr Handler lanewise(F) { return Lanewise<F>::run; }

inline constexpr Handler kMove = lanewise([](uint64_t a) { return a; });
inline constexpr Handler kSelect =
    lanewise([](uint64_t a, uint64_t b, bool first) { return first ? a : b; });

/// Calls `make` with a value of the C++ type that stands for an integer type of 16 bits or more.
template <class Make> Handler forInteger(Statement &s, Type type, Make make) {
  if (type.isFloat() || type.bits < 16)
    s.unknown();
  bool isSigned = type.kind == Type::Signed;
  if (type.bits == 16)
    return isSigned ? make(int16_t{0}) : make(uint16_t{0});
  if (type.bits == 32)
    return isSigned ? make(int32_t{0}) : make(uint32_t{0});
  return isSigned ? make(int64_t{0}) : make(uint64_t{0});
}

/// Takes the statement's type, and emits the handler for it on the first `count` operands.
template <class Make> void emitInteger(Statement &s, size_t count, Make make) {
  s.emitOperands(forInteger(s, s.takeType(), make), count);
}

/// Emits a handler that serves integers of every width, since no low bit of its result depends on
/// a higher bit of an operand.
inline void emitAnyWidth(Statement &s, size_t count, Handler handler) {
  if (s.takeType().isFloat())
    s.unknown();
  s.emitOperands(handler, count);
}

} // namespace standin
