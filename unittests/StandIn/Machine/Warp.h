// Holds the state of 32 threads that execute each instruction together.
#pragma once

#include "Machine/Kernel.h"
#include "Machine/Races.h"

#include <bit>

namespace standin {

constexpr unsigned kWarpSize = 32;
constexpr uint32_t kAllLanes = ~0U;
using Lanes = std::array<uint64_t, kWarpSize>;

struct Block {
  const Launch &launch;
  RaceDetector &races;
  std::vector<Region> shared{};
  Dim index{};
};

struct Warp {
  /// Lanes that are at one instruction.
  struct Group {
    uint32_t pc, lanes;
    bool waiting;
  };

  void start(unsigned thread, unsigned threadsInBlock);
  /// Runs until each lane has exited or waits. The lanes at the earliest instruction go first,
  /// which brings those that diverged together again.
  void run();
  /// Takes `lanes` out of the running group, to continue at `target`.
  void divert(uint32_t lanes, uint32_t target, bool waiting = false);
  /// Holds the active lanes at this instruction, which they retry when more lanes reach it.
  void wait() { divert(active, pc - 1, true); }
  void exit();

  /// Visits the active lanes, and remembers which one is to blame for a fault.
  template <class Visit> void forEachLane(Visit visit) {
    for (uint32_t rest = active; rest; rest &= rest - 1) {
      blamed = std::countr_zero(rest);
      visit(blamed);
    }
  }

  Block *block = nullptr;
  Lanes *regs = nullptr;
  std::vector<uint8_t> local;
  /// The lanes that are not running.
  std::vector<Group> groups;
  /// The lanes that exist, those at `pc`, and those of them whose guard holds.
  uint32_t present = 0, running = 0, active = 0;
  /// The next instruction, and the one from which another group may have to go first.
  uint32_t pc = 0, yieldAt = 0;
  unsigned firstThread = 0, blamed = 0;

private:
  bool schedule();
};

/// The handler of `bar.sync`.
void waitAtBarrier(Warp &warp, const Instruction &);

} // namespace standin
