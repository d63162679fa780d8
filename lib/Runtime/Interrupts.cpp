// Starts a thread for a task, and waits for it in short steps.
#include "Runtime/Interrupts.h"

#include "Core/Assert.h"
#include "Runtime/Memory.h"
#include "Runtime/Process/Fork.h"
#include "Runtime/Threads.h"
#include "tnp/error.h"

#include <atomic>
#include <pthread.h>

namespace tnp::runtime {
namespace {

/// MLIR recurses for each level of nested regions. The C library reuses stacks of up to 40 MB.
constexpr std::size_t kStackBytes = 32 << 20;
/// What malloc maps to give a new thread an arena. Without one, each allocation takes a page.
constexpr std::size_t kArenaBytes = 128 << 20;

struct Job {
  std::function<void()> task;
  int maxThreads = threadsForCaller();
  std::promise<void> finished = {};
  std::atomic<bool> isAbandoned = false;
};

constinit thread_local const Job *currentJob = nullptr;

void *runJob(void *share) {
  const std::unique_ptr<std::shared_ptr<Job>> owner(static_cast<std::shared_ptr<Job> *>(share));
  Job &job = **owner;
  const ThreadCap cap(job.maxThreads);
  currentJob = &job;
  job.task();
  job.finished.set_value();
  return nullptr;
}

/// Gives nothing if the system has no thread to spare, or no memory for one.
std::optional<pthread_t> startThread(const std::shared_ptr<Job> &job) {
  if (!hasHeadroom(kStackBytes + kArenaBytes + kMinCompileBytes))
    return std::nullopt;
  // The thread owns a share of the job, since it may outlive the wait. `std::thread` cannot be
  // given a size of stack.
  auto *const share = new std::shared_ptr(job);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, runJob, share);
  pthread_attr_destroy(&attributes);
  if (error == 0)
    return thread;
  delete share;
  return std::nullopt;
}

} // namespace

void waitInterruptibly(const std::function<bool(std::chrono::milliseconds)> &tryFor) {
  const BlockingSection waiting;
  while (!tryFor(kPollPeriod))
    pollApplicationNow();
}

void runOnOwnThread(std::function<void()> task) {
  // With a `fork` in between, the task's own delay would wait for that, and that for the caller.
  TNP_ASSERT(!ForkDelay::isHeld(), "a thread that waits for another does not delay `fork`");
  const auto job = std::make_shared<Job>(std::move(task));
  const std::future<void> finished = job->finished.get_future();
  const std::optional<pthread_t> thread = startThread(job);
  // The work is still done, but cannot be interrupted.
  if (!thread)
    return job->task();
  try {
    waitInterruptibly(
        [&](auto timeout) { return finished.wait_for(timeout) == std::future_status::ready; });
  } catch (...) {
    job->isAbandoned = true;
    pthread_detach(*thread);
    throw;
  }
  pthread_join(*thread, nullptr);
}

void stopIfAbandoned() {
  if (currentJob && currentJob->isAbandoned)
    throw Error("the work was abandoned");
}

} // namespace tnp::runtime
