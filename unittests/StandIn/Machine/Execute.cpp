// Runs the blocks of a launch, and their warps from barrier to barrier.
#include "Machine/Warp.h"

#include <cstring>

namespace standin {

namespace {
/// What launches share, to spare each of them the allocations.
struct Workspace {
  RaceDetector races;
  std::vector<Lanes> registers;
};

class Executor {
public:
  Executor(const Launch &launch, Workspace &workspace);
  void runBlock(Dim index);

private:
  void run(Warp &warp);
  /// Lets the block pass its barrier, or returns false where all threads have exited.
  bool passBarrier();
  [[noreturn]] void blame(const Warp &warp, uint32_t pc, unsigned lane, const Error &error) const;

  const Kernel &kernel;
  unsigned threads;
  Block block;
  std::vector<Warp> warps;
};
} // namespace

/// Local memory is not checked for unset bytes, which LLVM may read speculatively. This pattern
/// is a NaN in every floating-point format.
constexpr uint8_t kPoison = 0xff;

Executor::Executor(const Launch &launch, Workspace &workspace)
    : kernel(*launch.kernel), threads(launch.block[0] * launch.block[1] * launch.block[2]),
      block{launch, workspace.races},
      // Without a barrier each warp runs to its end, so one set of registers serves them all.
      warps(kernel.hasBarrier ? (threads + kWarpSize - 1) / kWarpSize : 1) {
  for (const Kernel::Variable &variable : kernel.shared) {
    size_t index = block.shared.size();
    Region &region =
        block.shared.emplace_back(variable.name, index ? variable.size : launch.dynamicSharedBytes);
    region.base = sharedAddress(index);
    region.shared = true;
  }
  if (workspace.registers.size() < warps.size() * kernel.registers)
    workspace.registers.resize(warps.size() * kernel.registers);
  Lanes *regs = workspace.registers.data();
  for (Warp &warp : warps) {
    warp.block = &block;
    warp.regs = regs;
    for (auto [reg, value] : kernel.constants)
      regs[reg].fill(value);
    regs += kernel.registers;
  }
}

void Executor::blame(const Warp &warp, uint32_t pc, unsigned lane, const Error &error) const {
  fail(error.status, "kernel ", kernel.name, ", PTX line ", kernel.code[pc].line, ", block (",
       block.index[0], ", ", block.index[1], ", ", block.index[2], "), thread ",
       warp.firstThread + lane, ": ", error.text);
}

void Executor::run(Warp &warp) {
  try {
    warp.run();
  } catch (const Error &error) {
    blame(warp, warp.pc - 1, warp.blamed, error);
  }
  for (const Warp::Group &group : warp.groups)
    if (kernel.code[group.pc].run != waitAtBarrier)
      blame(warp, group.pc, std::countr_zero(group.lanes),
            {LaunchFailed, "the member mask names lanes that have exited, are absent or wait "
                           "elsewhere; only 0x" +
                               hex(group.lanes) + " arrive"});
}

bool Executor::passBarrier() {
  const Warp *first = nullptr;
  for (const Warp &warp : warps)
    if (!first && !warp.groups.empty())
      first = &warp;
  if (!first)
    return false;
  uint32_t barrier = first->groups[0].pc;
  for (Warp &warp : warps) {
    uint32_t missing = warp.present;
    for (const Warp::Group &group : warp.groups)
      if (group.pc == barrier)
        missing &= ~group.lanes;
    if (missing)
      blame(warp, barrier, std::countr_zero(missing),
            {LaunchFailed, "divergent barrier: other threads reach it, and this one does not"});
    warp.groups[0] = {barrier + 1, warp.present, false};
  }
  block.races.beginPhase();
  return true;
}

void Executor::runBlock(Dim index) {
  block.index = index;
  block.races.beginBlock();
  for (Region &region : block.shared)
    std::memset(region.set.get(), 0, region.size);
  for (unsigned thread = 0; thread < threads; thread += kWarpSize) {
    Warp &warp = warps[thread / kWarpSize % warps.size()];
    warp.local.assign(kWarpSize * kernel.localBytes, kPoison);
    warp.start(thread, threads);
    run(warp);
  }
  while (passBarrier())
    for (Warp &warp : warps)
      run(warp);
}

void execute(const Launch &launch) {
  static auto *workspace = new Workspace;
  workspace->races.beginLaunch();
  Executor executor(launch, *workspace);
  for (uint32_t z = 0; z < launch.grid[2]; ++z)
    for (uint32_t y = 0; y < launch.grid[1]; ++y)
      for (uint32_t x = 0; x < launch.grid[0]; ++x)
        executor.runBlock({x, y, z});
}

} // namespace standin
