// Decodes the instructions through which threads learn their place and work together.
#include "Machine/Half.h"
#include "Ops/Lanewise.h"

namespace standin {

namespace {
enum class Special : uint8_t { Thread, BlockSize, Block, GridSize, Lane };
enum class Shuffle : uint8_t { Up, Down, Butterfly, Index };
enum class Vote : uint8_t { All, Any, Uniform, Ballot };
} // namespace

template <Special Kind> static void readSpecial(Warp &warp, const Instruction &instruction) {
  const Launch &launch = warp.block->launch;
  size_t axis = instruction.immediate;
  bool linear = axis == 0 && launch.block[1] * launch.block[2] == 1;
  Lanes &result = warp.regs[instruction.regs[0]];
  warp.forEachLane([&](unsigned lane) {
    unsigned thread = warp.firstThread + lane;
    if (Kind == Special::Thread && !linear) {
      for (size_t inner = 0; inner < axis; ++inner)
        thread /= launch.block[inner];
      thread %= launch.block[axis];
    }
    result[lane] = std::array{thread, launch.block[axis], warp.block->index[axis],
                              launch.grid[axis], lane}[static_cast<size_t>(Kind)];
  });
}

std::optional<Reg> readSpecialRegister(Statement &s, std::string_view name) {
  if (name == "%laneid")
    return s.compute(readSpecial<Special::Lane>, kSink);
  constexpr std::array<std::pair<std::string_view, Handler>, 4> kVectors{
      {{"%tid.", readSpecial<Special::Thread>},
       {"%ntid.", readSpecial<Special::BlockSize>},
       {"%ctaid.", readSpecial<Special::Block>},
       {"%nctaid.", readSpecial<Special::GridSize>}}};
  for (auto [stem, handler] : kVectors)
    if (name.substr(0, name.size() - 1) == stem && name.back() >= 'x' && name.back() <= 'z') {
      Instruction &instruction = s.emit(handler, {s.scratch()});
      instruction.immediate = name.back() - 'x';
      return instruction.regs[0];
    }
  return std::nullopt;
}

/// Returns whether all lanes that the member masks name are here, and otherwise waits for them.
static bool converge(Warp &warp, const Lanes &members) {
  uint32_t named = 0;
  warp.forEachLane([&](unsigned lane) {
    if (!(members[lane] >> lane & 1))
      fail(LaunchFailed, "the lane is not in its own member mask");
    named |= members[lane];
  });
  if (named == warp.active)
    return true;
  warp.wait();
  return false;
}

static void syncWarp(Warp &warp, const Instruction &instruction) {
  converge(warp, warp.regs[instruction.regs[0]]);
}

static void shuffle(Warp &warp, const Instruction &instruction) {
  auto [result, inRange, value, selector, limits, members] = instruction.regs;
  if (!converge(warp, warp.regs[members]))
    return;
  auto mode = Shuffle(instruction.immediate);
  Lanes values = warp.regs[value];
  warp.forEachLane([&](int lane) {
    int b = warp.regs[selector][lane] & 31, segment = warp.regs[limits][lane] >> 8 & 31;
    int first = lane & segment, last = first | (warp.regs[limits][lane] & 31 & ~segment);
    int source =
        std::array{lane - b, lane + b, lane ^ b, first | (b & ~segment)}[static_cast<size_t>(mode)];
    bool valid = mode == Shuffle::Up ? source >= last : source <= last;
    if (valid && !(warp.regs[members][lane] >> source & 1))
      fail(LaunchFailed, "shuffle from lane ", source, ", which is not in the member mask");
    warp.regs[result][lane] = values[valid ? source : lane];
    warp.regs[inRange][lane] = valid;
  });
}

static void vote(Warp &warp, const Instruction &instruction) {
  const Lanes &members = warp.regs[instruction.regs[2]];
  if (!converge(warp, members))
    return;
  uint32_t votes = 0;
  warp.forEachLane([&](unsigned lane) {
    votes |= static_cast<uint32_t>(warp.regs[instruction.regs[1]][lane] & 1) << lane;
  });
  warp.forEachLane([&](unsigned lane) {
    uint32_t ballot = votes & members[lane];
    bool all = ballot == static_cast<uint32_t>(members[lane]), any = ballot != 0;
    warp.regs[instruction.regs[0]][lane] =
        std::array<uint32_t, 4>{all, any, all || !any, ballot}[instruction.immediate];
  });
}

/// Computes a 16 x 8 tile of D = A B + C, with a depth of 16. The registers are the four of D and
/// the first of ten consecutive ones, which hold A, B and C.
template <class Format> static void multiplyTile(Warp &warp, const Instruction &instruction) {
  if (warp.active != kAllLanes)
    return warp.wait();
  constexpr unsigned kDepth = 16, kFirstOfB = 4, kFirstOfC = 6;
  const Lanes *in = &warp.regs[instruction.regs[4]];
  // Four lanes share a row of A or a column of B. Each has a pair from either half of the depth.
  auto line = [&](unsigned index, unsigned lowHalf, unsigned highHalf) {
    std::array<double, kDepth> values;
    for (unsigned k = 0; k < kDepth; ++k)
      values[k] =
          Format::widen(in[k < 8 ? lowHalf : highHalf][4 * index + k % 8 / 2] >> 16 * (k % 2));
    return values;
  };
  std::array<std::array<double, kDepth>, 8> columns;
  for (unsigned column = 0; column < 8; ++column)
    columns[column] = line(column, kFirstOfB, kFirstOfB + 1);
  for (unsigned row = 0; row < 16; ++row) {
    std::array<double, kDepth> a = line(row % 8, row / 8, row / 8 + 2);
    for (unsigned column = 0; column < 8; ++column) {
      unsigned lane = 4 * (row % 8) + column / 2, part = 2 * (row / 8) + column % 2;
      double sum = fromBits<float>(in[kFirstOfC + part][lane]);
      for (unsigned k = 0; k < kDepth; ++k)
        sum += a[k] * columns[column][k];
      warp.regs[instruction.regs[part]][lane] = toBits(static_cast<float>(sum));
    }
  }
}

static void decodeMultiplyTile(Statement &s) {
  for (std::string_view modifier : {"sync", "aligned", "m16n8k16", "row", "col", "f32", "f32"})
    if (!s.take(modifier))
      s.unknown();
  s.requireTarget(80);
  Type a = s.takeType(), b = s.takeType();
  if (!a.isFloat() || a.bits != 16 || b.kind != a.kind || b.bits != 16)
    s.unknown();
  Reg first = kSink;
  for (const Operand &fragment : {s.list(1, 4), s.list(2, 2), s.list(3, 4)})
    for (unsigned i = 0; i < fragment.count; ++i) {
      Reg copy = s.compute(kMove, fragment.regs[i]);
      first = first == kSink ? copy : first;
    }
  const std::array<Reg, 4> &d = s.list(0, 4).regs;
  s.emit(a.kind == Type::Brain ? multiplyTile<BFloat16> : multiplyTile<Float16>,
         {d[0], d[1], d[2], d[3], first});
}

void addCooperativeOps(Opcodes &opcodes) {
  opcodes["bar"] = opcodes["barrier"] = [](Statement &s) {
    const bool isOfWarp = s.take("warp");
    s.take("cta");
    s.take("aligned");
    if (!s.take("sync"))
      s.unknown();
    if (isOfWarp) {
      s.emitOperands(syncWarp, 1);
      return;
    }
    s.emitOperands(waitAtBarrier, 1);
    s.kernel.hasBarrier = true;
  };
  opcodes["shfl"] = [](Statement &s) {
    int mode = s.takeOneOf({"up", "down", "bfly", "idx"});
    if (mode < 0 || !s.take("sync") || !s.take("b32"))
      s.unknown();
    const Operand &to = s.operand(0);
    s.emit(shuffle, {to.regs[0], to.regs[1], s.reg(1), s.reg(2), s.reg(3), s.reg(4)}).immediate =
        mode;
  };
  opcodes["vote"] = [](Statement &s) {
    int mode = s.takeOneOf({"all", "any", "uni", "ballot"});
    if (mode < 0 || !s.take("sync") || !s.take(Vote(mode) == Vote::Ballot ? "b32" : "pred"))
      s.unknown();
    s.emit(vote, {s.reg(0), s.reg(1), s.reg(2)}).immediate = mode;
  };
  opcodes["mma"] = decodeMultiplyTile;
  opcodes["trap"] = [](Statement &s) {
    s.emit([](Warp &warp, const Instruction &) {
      warp.forEachLane([](unsigned) { fail(LaunchFailed, "trap"); });
    });
  };
}

} // namespace standin
