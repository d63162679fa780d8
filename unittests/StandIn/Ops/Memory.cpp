// Decodes loads, stores and atomic updates.
#include "Ops/Access.h"
#include "Ops/Lanewise.h"

#include <algorithm>

namespace standin {

// The registers of a load or store are its address, whether it is plain, and its values.
constexpr size_t kPlain = 1, kFirstValue = 2;

template <class T, size_t Count> static void load(Warp &warp, const Instruction &instruction) {
  Access<sizeof(T) * Count> access(warp, instruction, warp.regs[instruction.regs[kPlain]][0]);
  warp.forEachLane([&](unsigned lane) {
    std::array<T, Count> values;
    access.load(lane, values.data());
    for (size_t i = 0; i < Count; ++i)
      warp.regs[instruction.regs[kFirstValue + i]][lane] = values[i];
  });
}

template <class T, size_t Count> static void store(Warp &warp, const Instruction &instruction) {
  Access<sizeof(T) * Count> access(warp, instruction, warp.regs[instruction.regs[kPlain]][0]);
  warp.forEachLane([&](unsigned lane) {
    std::array<T, Count> values;
    for (size_t i = 0; i < Count; ++i)
      values[i] = warp.regs[instruction.regs[kFirstValue + i]][lane];
    access.store(lane, values.data());
  });
}

/// A kernel's parameter is the same in all lanes, and short kernels spend much on reading them.
template <class T> static void loadParameter(Warp &warp, const Instruction &instruction) {
  T value;
  warp.blamed = std::countr_zero(warp.active);
  Access<sizeof(T)>(warp, instruction, false).load(warp.blamed, &value);
  Lanes &result = warp.regs[instruction.regs[kFirstValue]];
  if (warp.active == kAllLanes)
    result.fill(value);
  else
    warp.forEachLane([&](unsigned lane) { result[lane] = value; });
}

/// Calls `make` with a value of the unsigned type that is as wide as `type`.
template <class Make> static Handler forWidth(Type type, Make make) {
  unsigned bits = type.packed ? 32 : type.bits;
  if (bits <= 16)
    return bits == 16 ? make(uint16_t{0}) : make(uint8_t{0});
  return bits == 32 ? make(uint32_t{0}) : make(uint64_t{0});
}

/// Takes the modifiers of ordering, and returns whether the access is atomic.
static bool takeOrdering(Statement &s) {
  s.takeOneOf({"cta", "gpu", "sys"});
  return s.takeOneOf({"relaxed", "acquire", "release", "acq_rel", "sc"}) >= 0;
}

static Instruction &emitAccess(Statement &s, Handler handler, Space space, const Operand &address) {
  // The parameters of a call are local variables here.
  if (space == Space::Param && address.space == Space::Local)
    space = Space::Local;
  if (address.space != Space::Generic && space == Space::Generic)
    space = address.space;
  if (address.space != Space::Generic && space != address.space)
    s.refuse("a variable of another state space in");
  Instruction &instruction = s.emit(handler, {address.regs[0]});
  instruction.immediate = address.offset;
  instruction.space = space;
  return instruction;
}

static void decodeTransfer(Statement &s) {
  bool stores = s.name == "st";
  Reg plain = s.constant(!takeOrdering(s));
  s.takeOneOf({"weak", "volatile"});
  s.takeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  s.take("nc");
  Space space = s.takeSpace();
  unsigned count = 1 << (s.takeOneOf({"v2", "v4"}) + 1);
  Type type = s.takeType();
  const Operand &address = s.address(stores ? 0 : 1), &values = s.list(stores ? 1 : 0, count);
  Handler handler = forWidth(type, [&]<class T>(T) -> Handler {
    if (count == 1 && !stores && address.space == Space::Param)
      return loadParameter<T>;
    if (count == 1)
      return stores ? store<T, 1> : load<T, 1>;
    if (count == 2)
      return stores ? store<T, 2> : load<T, 2>;
    if constexpr (sizeof(T) < 8)
      return stores ? store<T, 4> : load<T, 4>;
    s.unknown();
  });
  Instruction &instruction = emitAccess(s, handler, space, address);
  instruction.regs[kPlain] = plain;
  std::copy_n(values.regs.begin(), count, instruction.regs.begin() + kFirstValue);
  if (stores || type.kind != Type::Signed)
    return;
  for (unsigned i = 0; i < count; ++i)
    s.emit(lanewise([](uint64_t a, uint8_t n) { return static_cast<int64_t>(a << n) >> n; }),
           {values.regs[i], values.regs[i], s.constant(64 - type.bits)});
}

namespace {
enum class Update : uint8_t { Add, Min, Max, And, Or, Xor, Exchange, CompareAndSwap };
} // namespace

template <class T> static T updated(Update update, T old, T b, T c) {
  switch (update) {
  case Update::Add:
    return T(toBits(old) + toBits(b));
  case Update::Min:
    return std::min(old, b);
  case Update::Max:
    return std::max(old, b);
  case Update::And:
    return old & b;
  case Update::Or:
    return old | b;
  case Update::Xor:
    return old ^ b;
  case Update::Exchange:
    return b;
  case Update::CompareAndSwap:
    break;
  }
  return old == b ? c : old;
}

template <class T> static void atomic(Warp &warp, const Instruction &instruction) {
  Access<sizeof(T)> access(warp, instruction, false);
  warp.forEachLane([&](unsigned lane) {
    auto reg = [&](size_t i) -> uint64_t & { return warp.regs[instruction.regs[i]][lane]; };
    T old;
    access.load(lane, &old);
    T value = updated(Update(reg(1)), old, T(reg(3)), T(reg(4)));
    access.store(lane, &value);
    reg(2) = toBits(old);
  });
}

// Floating-point updates are left out: their result depends on the order of the threads.
static void decodeAtomic(Statement &s) {
  size_t first = s.name == "atom" ? 1 : 0;
  takeOrdering(s);
  int update = s.takeOneOf({"add", "min", "max", "and", "or", "xor", "exch", "cas"});
  if (update < 0)
    s.unknown();
  Handler handler = forInteger(s, s.takeType(), []<class T>(T) -> Handler { return atomic<T>; });
  Instruction &instruction = emitAccess(s, handler, s.takeSpace(), s.address(first));
  instruction.regs = {instruction.regs[0], s.constant(update), first ? s.reg(0) : kSink,
                      s.reg(first + 1),
                      Update(update) == Update::CompareAndSwap ? s.reg(first + 2) : kSink};
}

void addMemoryOps(Opcodes &opcodes) {
  opcodes["ld"] = opcodes["st"] = decodeTransfer;
  opcodes["atom"] = opcodes["red"] = decodeAtomic;
  // Every store is visible at once, so a fence has nothing to do.
  opcodes["fence"] = opcodes["membar"] = [](Statement &s) {
    takeOrdering(s);
    s.take("gl");
  };
}

} // namespace standin
