// Numbers the threads, and waits for a lock.
#include "Runtime/Process/ObjectLock.h"

#include "Runtime/Blocking.h"
#include "Runtime/Process/Fork.h"

#include <thread>

namespace tnp::runtime {

/// Most holders only read a pointer, and are done before this many turns.
constexpr int kYieldsBeforeSleeping = 64;
constexpr std::chrono::microseconds kSleep{50};

static constinit std::atomic<std::uint64_t> threads = 0;
/// The threads up to `lastBeforeFork` were left behind in the parent, but for `forker`.
static constinit std::uint64_t lastBeforeFork = 0, forker = 0;

std::uint64_t ObjectLock::numberThread() {
  static const ForkRepair repair([] {
    lastBeforeFork = threads;
    forker = ownNumber;
  });
  return ownNumber = ++threads;
}

void ObjectLock::wait(std::uint64_t self) {
  const BlockingSection waiting;
  for (int turn = 0;; turn = std::min(turn + 1, kYieldsBeforeSleeping)) {
    std::uint64_t holder = owner.load(std::memory_order_relaxed);
    const bool isFree = holder == 0 || (holder <= lastBeforeFork && holder != forker);
    if (isFree && owner.compare_exchange_strong(holder, self, std::memory_order_acquire))
      break;
    if (turn < kYieldsBeforeSleeping) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(kSleep);
      pollApplication();
    }
  }
  depth = 0;
}

} // namespace tnp::runtime
