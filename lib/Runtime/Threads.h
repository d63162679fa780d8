// What generated code calls: the parallel loop, and each thread's workspace.
#pragma once

#include "Core/Abi.h"

#include <cstdint>

namespace tnp::runtime {

/// Gives the calling thread its workspace. Generated code cannot throw, so whoever is about to
/// call some does this first. Throws a MemoryError.
void prepareThread();

/// `abi::kWorkspaceBytes` that belong to the calling thread, which must have been prepared.
void *workspace() noexcept;

/// Gives the pages of the calling thread's workspace back to the system, and those of the workers'
/// unless a loop has them.
void discardWorkspaces();

/// Runs `task` for each index below `count`, on the calling thread and on any idle workers.
/// A caller never waits for another's loop: while the workers are busy, it runs its own alone.
void runTasks(abi::Task task, void *closure, std::int64_t count) noexcept;

/// The most threads that a loop of the calling thread takes.
int threadsForCaller();

/// While it lives, the calling thread's loops take at most so many threads.
class ThreadCap {
public:
  explicit ThreadCap(int threads);
  ThreadCap(const ThreadCap &) = delete;
  ~ThreadCap();

private:
  int outer;
};

/// `runTasks` for `body(index)`, which must not throw.
template <class Body> void parallelFor(std::int64_t count, Body body) {
  runTasks([](void *self, std::int64_t index) { (*static_cast<Body *>(self))(index); }, &body,
           count);
}

} // namespace tnp::runtime
