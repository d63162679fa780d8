// Runs a warp, and splits and joins its lanes.
#include "Machine/Warp.h"

#include <algorithm>

namespace standin {

void Warp::start(unsigned thread, unsigned threadsInBlock) {
  firstThread = thread;
  present = kAllLanes >> (kWarpSize - std::min(kWarpSize, threadsInBlock - thread));
  running = 0;
  groups.assign(1, {0, present, false});
}

void Warp::divert(uint32_t lanes, uint32_t target, bool waiting) {
  running &= ~lanes;
  yieldAt = 0;
  for (Group &group : groups)
    if (group.pc == target) {
      group = {target, group.lanes | lanes, false};
      return;
    }
  groups.push_back({target, lanes, waiting});
}

void Warp::exit() {
  running &= ~active;
  yieldAt = 0;
}

bool Warp::schedule() {
  if (running)
    divert(running, pc);
  Group *first = nullptr;
  for (Group &group : groups)
    if (!group.waiting && (!first || group.pc < first->pc))
      first = &group;
  if (!first)
    return false;
  pc = first->pc;
  running = first->lanes;
  *first = groups.back();
  groups.pop_back();
  yieldAt = UINT32_MAX;
  for (const Group &group : groups)
    if (!group.waiting)
      yieldAt = std::min(yieldAt, group.pc);
  return true;
}

static uint32_t trueLanes(const Lanes &predicate) {
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    lanes |= static_cast<uint32_t>(predicate[lane] & 1) << lane;
  return lanes;
}

void Warp::run() {
  const Instruction *code = block->launch.kernel->code.data();
  while (schedule())
    while (pc < yieldAt) {
      const Instruction &instruction = code[pc++];
      active = running;
      if (instruction.guard != kSink)
        active &= trueLanes(regs[instruction.guard]) ^ (instruction.negated ? kAllLanes : 0);
      if (active)
        instruction.run(*this, instruction);
    }
}

void waitAtBarrier(Warp &warp, const Instruction &) { warp.wait(); }

} // namespace standin
