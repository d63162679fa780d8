// The thread pool. Workers spin briefly between loops, then sleep; a forked child starts its own.
//
// One loop has the workers at a time. Its tasks are divided into one contiguous share for each
// thread. A thread works through its own share, and then steals from the others'.
#include "Runtime/Threads.h"

#include "Core/Assert.h"
#include "Core/FloatEnvironment.h"
#include "Core/Text.h"
#include "Runtime/Machine.h"
#include "Runtime/Memory.h"
#include "Runtime/Process/Exit.h"
#include "Runtime/Process/Fork.h"
#include "tnp/error.h"
#include "tnp/settings.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <immintrin.h>
#include <sched.h>
#include <thread>
#include <utility>

namespace tnp {
namespace runtime {
namespace {

/// Bounds the tables of workers. Few kernels have as many tasks.
constexpr int kMaxThreads = 256;
/// Long enough to span the serial work between two kernels, which would otherwise pay some 50 us
/// for a wake-up; short enough not to show in an idle application.
constexpr std::chrono::microseconds kSpinTime{200};

constinit thread_local void *threadWorkspace = nullptr;
constinit thread_local int threadCap = kMaxThreads;
/// Zero until it has been read from the environment or set.
std::atomic<int> threadLimit = 0;

/// Spins until `done()`, for `kSpinTime` at most, and returns whether it is.
bool spinUntil(const auto &done) {
  // Reading the clock costs as much as several polls.
  constexpr int kPollsPerClockRead = 32;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int poll = 0; poll < kPollsPerClockRead; ++poll, _mm_pause())
      if (done())
        return true;
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// Moves the calling thread to another core, by forbidding this one for a moment. Linux can leave a
/// thread that it starts or wakes on its waker's core for 100 ms, beside idle ones.
void leaveCore(int core) {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

class ThreadPool {
public:
  /// Returns false, having run nothing, if another loop has the workers.
  bool tryRun(abi::Task newTask, void *newClosure, std::int64_t count, int threads) {
    TNP_ASSERT(threads > 1 && threads <= kMaxThreads,
               "a parallel loop has a share for each thread");
    // The load spares the cache line a write while the pool is taken.
    if (busy.load(std::memory_order_relaxed) || busy.exchange(true, std::memory_order_acquire))
      return false;
    TNP_ASSERT((state.load() & (kOpen | kJoinedMask)) == 0,
               "no worker can read the last loop's task and shares any more");
    startWorkers(threads - 1);
    task = newTask;
    closure = newClosure;
    callerCore.store(sched_getcpu(), std::memory_order_relaxed);
    participants = std::min(threads, workers + 1);
    for (int i = 0; i < participants; ++i) {
      shares[i].next.store(count * i / participants, std::memory_order_relaxed);
      shares[i].end = count * (i + 1) / participants;
    }

    // This publishes the loop. A worker counts itself among the sleepers before it looks at
    // `state` for the last time, so either it sees the loop, or it is woken here.
    state.fetch_add(kNextLoop + kOpen);
    if (sleepers.load() > 0)
      state.notify_all();
    takeShares(0);
    // All tasks are taken, so close the loop. Only workers that have joined are waited for, so one
    // that wakes late delays nobody.
    const auto allLeft = [&] { return (state.load() & kJoinedMask) == 0; };
    if ((state.fetch_sub(kOpen) & kJoinedMask) != 0)
      while (!spinUntil(allLeft))
        std::this_thread::yield();
    busy.store(false, std::memory_order_release);
    return true;
  }

  void discardWorkspaces() {
    if (busy.exchange(true, std::memory_order_acquire))
      return;
    for (int worker = 0; worker < workers; ++worker)
      discardPages(workspaces[worker], abi::kWorkspaceBytes);
    busy.store(false, std::memory_order_release);
  }

private:
  // `state` holds, from its low bits up: the workers inside the loop, whether more may join, and
  // the loop's number.
  static constexpr std::uint32_t kOpen = kMaxThreads;
  static constexpr std::uint32_t kJoinedMask = kOpen - 1;
  static constexpr std::uint32_t kNextLoop = 2 * kOpen;

  /// The tasks that one thread takes first. The same ones each time keep its cache warm.
  struct alignas(abi::kAlignment) Share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  void startWorkers(int wanted) {
    try {
      for (; workers < wanted; ++workers) {
        Block block = allocateBlock(abi::kWorkspaceBytes);
        workspaces[workers] = block.get();
        std::thread([this, self = workers + 1, memory = std::move(block)] {
          // A thread starts in the modes of the one that made it.
          const core::DefaultFloatEnvironment environment;
          threadWorkspace = memory.get();
          work(self);
        }).detach();
      }
    } catch (const std::exception &) {
      // The system has no more threads or memory to give, so make do with those that run.
      threadLimit = workers + 1;
    }
  }

  /// Runs tasks until none is left: the thread's own first, and then those of each other share.
  void takeShares(int self) {
    for (int i = 0; i < participants; ++i) {
      Share &share = shares[(self + i) % participants];
      while (share.next.load(std::memory_order_relaxed) < share.end)
        if (const std::int64_t index = share.next.fetch_add(1, std::memory_order_relaxed);
            index < share.end)
          task(closure, index);
    }
  }

  [[noreturn]] void work(int self) {
    std::uint32_t lastLoop = 0;
    while (true) {
      std::uint32_t seen = 0;
      if (const int core = sched_getcpu(); core == callerCore.load(std::memory_order_relaxed))
        leaveCore(core);
      const auto hasNewLoop = [&] {
        seen = state.load();
        return seen / kNextLoop != lastLoop;
      };
      // A worker beyond a lowered limit would get no tasks, so it sleeps without spinning.
      if (self >= threadLimit.load() ? !hasNewLoop() : !spinUntil(hasNewLoop)) {
        ++sleepers;
        state.wait(seen);
        --sleepers;
      } else if ((seen & kOpen) == 0) {
        // The loop has closed before this worker came.
        lastLoop = seen / kNextLoop;
      } else if (state.compare_exchange_weak(seen, seen + 1)) {
        // It has joined, so the caller leaves `task` and `shares` as they are until it has left.
        lastLoop = seen / kNextLoop;
        if (self < participants)
          takeShares(self);
        --state;
      }
    }
  }

  alignas(abi::kAlignment) std::atomic<bool> busy = false;
  int workers = 0;

  alignas(abi::kAlignment) std::atomic<std::uint32_t> state = 0;
  std::atomic<int> sleepers = 0;
  std::atomic<int> callerCore = -1;
  abi::Task task = nullptr;
  void *closure = nullptr;
  int participants = 0;

  std::array<Share, kMaxThreads> shares{};
  std::array<void *, kMaxThreads> workspaces{};
};

constinit ThreadPool pool;

/// A child has none of the workers, and the loop that had them never ends there.
[[gnu::constructor]] void restartPoolAfterFork() {
  static const ForkRepair repair([] { std::construct_at(&pool); });
}

} // namespace

void prepareThread() {
  if (threadWorkspace)
    return;
  // Reading `TNP_NUM_THREADS` can throw, which `runTasks` must not.
  get_num_threads();
  Block memory = allocateBlock(abi::kWorkspaceBytes);
  atThreadEnd(
      [](void *) { release(std::exchange(threadWorkspace, nullptr), abi::kWorkspaceBytes); },
      nullptr);
  threadWorkspace = memory.release();
}

void *workspace() noexcept {
  TNP_ASSERT(threadWorkspace, "a thread is prepared before it runs generated code");
  return threadWorkspace;
}

void discardWorkspaces() {
  if (threadWorkspace)
    discardPages(threadWorkspace, abi::kWorkspaceBytes);
  pool.discardWorkspaces();
}

int threadsForCaller() { return std::min(threadCap, get_num_threads()); }

ThreadCap::ThreadCap(int threads) : outer(std::exchange(threadCap, threads)) {
  TNP_ASSERT(threads >= 1, "the caller counts among the threads");
}

ThreadCap::~ThreadCap() { threadCap = outer; }

void runTasks(abi::Task task, void *closure, std::int64_t count) noexcept {
  const auto threads = static_cast<int>(
      std::min<std::int64_t>({count, threadCap, threadLimit.load(std::memory_order_relaxed)}));
  if (threads > 1 && pool.tryRun(task, closure, count, threads))
    return;
  for (std::int64_t index = 0; index < count; ++index)
    task(closure, index);
}

} // namespace runtime

int get_num_threads() {
  using runtime::threadLimit;
  if (int unset = 0; threadLimit == unset)
    threadLimit.compare_exchange_strong(
        unset, std::min(runtime::defaultThreadCount(), runtime::kMaxThreads));
  return threadLimit;
}

void set_num_threads(int count) {
  if (count < 1)
    core::fail<ValueError>("set_num_threads: needs at least 1, got ", count);
  runtime::threadLimit = std::min(count, runtime::kMaxThreads);
}

} // namespace tnp
