// Delays share one lock, which `fork` takes for itself.
#include "Runtime/Process/Fork.h"

#include <pthread.h>

namespace tnp::runtime {
namespace {

/// Delays that overlap would keep `fork` from an ordinary `std::shared_mutex` for ever.
constexpr pthread_rwlock_t kOpenGate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t gate = kOpenGate;
/// How many delays this thread holds, or else how many of `fork`'s handlers it has entered.
constinit thread_local int holds = 0;

std::mutex repairsMutex;

std::list<std::function<void()>> &repairs() {
  static auto *const all = new std::list<std::function<void()>>;
  return *all;
}

void closeGate() {
  if (holds++ == 0)
    pthread_rwlock_wrlock(&gate);
}

void leaveGate() {
  if (--holds == 0)
    pthread_rwlock_unlock(&gate);
}

// The child has another thread id, so it cannot unlock what its parent locked.
void startChild() {
  if (--holds > 0)
    return;
  gate = kOpenGate;
  for (const auto &repair : repairs())
    repair();
}

} // namespace

// The last handler to be registered runs first.
[[gnu::constructor]] void delayForkHandlers() { pthread_atfork(closeGate, leaveGate, startChild); }

ForkDelay::ForkDelay() {
  if (holds++ == 0)
    pthread_rwlock_rdlock(&gate);
}

ForkDelay::~ForkDelay() { leaveGate(); }

ForkRepair::ForkRepair(std::function<void()> repair) {
  const ForkSafeLock lock(repairsMutex);
  entry = repairs().insert(repairs().end(), std::move(repair));
}

ForkRepair::~ForkRepair() {
  const ForkSafeLock lock(repairsMutex);
  repairs().erase(entry);
}

} // namespace tnp::runtime
