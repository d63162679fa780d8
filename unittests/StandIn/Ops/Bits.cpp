// Decodes moves, logic, shifts and bit fields.
#include "Ops/Lanewise.h"

#include <algorithm>

namespace standin {

template <class T> constexpr unsigned kWidth = 8 * sizeof(T);

static uint64_t lowBits(unsigned count) {
  return count < 64 ? (static_cast<uint64_t>(1) << count) - 1 : ~0ULL;
}

static void decodeMove(Statement &s) {
  Type type = s.takeType();
  const Operand &to = s.operand(0), &from = s.operand(1);
  if (to.count > 1) {
    Reg whole = s.reg(1);
    for (unsigned i = 0; i < to.count; ++i)
      s.emit(lanewise([](uint64_t a, uint8_t shift) { return a >> shift; }),
             {to.regs[i], whole, s.constant(i * type.bits / to.count)});
    return;
  }
  Handler append = lanewise([](uint64_t low, uint64_t high, uint8_t shift) {
    return (low & lowBits(shift)) | high << shift;
  });
  Reg value = from.regs[0];
  for (unsigned i = 1; i < from.count; ++i)
    value = s.compute(append, value, from.regs[i], s.constant(i * type.bits / from.count));
  s.emit(kMove, {s.reg(0), value});
}

static void decodeFunnelShift(Statement &s) {
  int direction = s.takeOneOf({"l", "r"}), mode = s.takeOneOf({"wrap", "clamp"});
  if (direction < 0 || mode < 0 || !s.take("b32"))
    s.unknown();
  Handler wrap = lanewise([](uint32_t count) { return count % 32; });
  Handler clamp = lanewise([](uint32_t count) { return std::min(count, 32U); });
  Handler left = lanewise(
      [](uint32_t low, uint64_t high, uint8_t count) { return (high << 32 | low) << count >> 32; });
  Handler right = lanewise(
      [](uint32_t low, uint64_t high, uint8_t count) { return (high << 32 | low) >> count; });
  Reg count = s.compute(mode ? clamp : wrap, s.reg(3));
  s.emit(direction ? right : left, {s.reg(0), s.reg(1), s.reg(2), count});
}

template <class T> static uint64_t extractField(T a, unsigned position, unsigned length) {
  uint64_t field = toBits(a >> std::min(position, kWidth<T> - 1));
  if (!std::is_signed_v<T>)
    return position < kWidth<T> ? field & lowBits(length) : 0;
  bool negative = length && (field >> (std::min(length, 64U) - 1) & 1);
  return negative ? field | ~lowBits(length) : field & lowBits(length);
}

static uint64_t insertField(uint64_t field, uint64_t into, unsigned position, unsigned length) {
  if (position >= 64)
    return into;
  uint64_t mask = lowBits(length) << position;
  return (into & ~mask) | (field << position & mask);
}

static uint32_t permute(uint64_t bytes, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    uint32_t byte = bytes >> 8 * (selectors & 7) & 0xff;
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

static uint32_t lookUpBits(uint32_t a, uint32_t b, uint32_t c, uint8_t table) {
  uint32_t result = 0;
  for (int row = 0; row < 8; ++row)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

static void decodeFind(Statement &s) {
  Handler find = forInteger(s, s.takeType(), []<class T>(T) {
    return lanewise([](T a, bool asShift) {
      int position = int(std::bit_width(toBits(a < T(0) ? T(~a) : a))) - 1;
      return asShift && position >= 0 ? int(kWidth<T>) - 1 - position : position;
    });
  });
  s.emit(find, {s.reg(0), s.reg(1), s.constant(s.take("shiftamt"))});
}

static void addLogic(Opcodes &opcodes) {
  opcodes["and"] = [](Statement &s) {
    emitAnyWidth(s, 3, lanewise([](uint64_t a, uint64_t b) { return a & b; }));
  };
  opcodes["or"] = [](Statement &s) {
    emitAnyWidth(s, 3, lanewise([](uint64_t a, uint64_t b) { return a | b; }));
  };
  opcodes["xor"] = [](Statement &s) {
    emitAnyWidth(s, 3, lanewise([](uint64_t a, uint64_t b) { return a ^ b; }));
  };
  opcodes["not"] = [](Statement &s) {
    emitAnyWidth(s, 2, lanewise([](uint64_t a) { return ~a; }));
  };
  opcodes["lop3"] = [](Statement &s) {
    emitAnyWidth(s, 5, lanewise([](uint32_t a, uint32_t b, uint32_t c, uint8_t table) {
                   return lookUpBits(a, b, c, table);
                 }));
  };
}

static void addShifts(Opcodes &opcodes) {
  opcodes["shl"] = [](Statement &s) {
    emitAnyWidth(s, 3, lanewise([](uint64_t a, uint32_t n) { return n < 64 ? a << n : 0; }));
  };
  opcodes["shr"] = [](Statement &s) {
    emitInteger(s, 3, []<class T>(T) {
      return lanewise(
          [](T a, uint32_t n) { return T(n < kWidth<T> ? a >> n : a >> (kWidth<T> - 1) >> 1); });
    });
  };
  opcodes["shf"] = decodeFunnelShift;
}

static void addFields(Opcodes &opcodes) {
  opcodes["bfe"] = [](Statement &s) {
    emitInteger(s, 4, []<class T>(T) {
      return lanewise([](T a, uint8_t at, uint8_t length) { return extractField(a, at, length); });
    });
  };
  opcodes["bfi"] = [](Statement &s) {
    emitAnyWidth(s, 5, lanewise([](uint64_t field, uint64_t into, uint8_t at, uint8_t length) {
                   return insertField(field, into, at, length);
                 }));
  };
  opcodes["prmt"] = [](Statement &s) {
    emitAnyWidth(s, 4, lanewise([](uint32_t low, uint64_t high, uint32_t selectors) {
                   return permute(high << 32 | low, selectors);
                 }));
  };
  opcodes["popc"] = [](Statement &s) {
    emitInteger(s, 2, []<class T>(T) {
      return lanewise([](std::make_unsigned_t<T> a) { return std::popcount(a); });
    });
  };
  opcodes["clz"] = [](Statement &s) {
    emitInteger(s, 2, []<class T>(T) {
      return lanewise([](std::make_unsigned_t<T> a) { return std::countl_zero(a); });
    });
  };
  opcodes["brev"] = [](Statement &s) {
    Handler reverse =
        lanewise([](uint64_t a, uint8_t unused) { return __builtin_bitreverse64(a) >> unused; });
    s.emit(reverse, {s.reg(0), s.reg(1), s.constant(64 - s.takeType().bits)});
  };
  opcodes["bfind"] = decodeFind;
}

void addBitOps(Opcodes &opcodes) {
  opcodes["mov"] = decodeMove;
  addLogic(opcodes);
  addShifts(opcodes);
  addFields(opcodes);
}

} // namespace standin
