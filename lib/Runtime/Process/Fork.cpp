// Delays share one lock, the gate, which `fork` takes for itself.
#include "Runtime/Process/Fork.h"

#include "Core/Assert.h"
#include "Runtime/Process/WriterFirstMutex.h"

#include <memory>
#include <pthread.h>

namespace tnp::runtime {
namespace {

constinit WriterFirstMutex gate;
/// How many delays this thread holds, or else how many of `fork`'s handlers it has entered. Only
/// the outermost touches the gate, which is not recursive.
constinit thread_local int holds = 0;

std::mutex repairsMutex;

std::list<std::function<void()>> &repairs() {
  static std::list<std::function<void()>> all;
  return all;
}

void closeGate() {
  if (holds++ == 0)
    gate.lock();
}

void leaveGate() {
  TNP_ASSERT(holds > 0, "a ForkDelay ends on the thread that made it");
  if (--holds == 0)
    gate.unlock();
}

void startChild() {
  if (--holds > 0)
    return;
  // The child has another thread id, so it cannot unlock what its parent locked.
  std::construct_at(&gate);
  for (const auto &repair : repairs())
    repair();
}

} // namespace

// Before a fork, the last handler to be registered runs first.
[[gnu::constructor]] void delayForkHandlers() { pthread_atfork(closeGate, leaveGate, startChild); }

ForkDelay::ForkDelay() {
  if (holds++ == 0)
    gate.lock_shared();
}

ForkDelay::~ForkDelay() { leaveGate(); }

bool ForkDelay::isHeld() { return holds > 0; }

ForkRepair::ForkRepair(std::function<void()> repair) {
  const ForkSafeLock lock(repairsMutex);
  entry = repairs().insert(repairs().end(), std::move(repair));
}

ForkRepair::~ForkRepair() {
  const ForkSafeLock lock(repairsMutex);
  repairs().erase(entry);
}

} // namespace tnp::runtime
