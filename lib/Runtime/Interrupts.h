// Lets the application interrupt a wait, or work that cannot poll, such as LLVM's.
#pragma once

#include "Runtime/Blocking.h"

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <type_traits>

namespace tnp::runtime {

/// Repeats `tryFor(timeout)` until it gives true, and polls the application in between. Throws
/// what its `poll` throws.
void waitInterruptibly(const std::function<bool(std::chrono::milliseconds)> &tryFor);

/// `runInterruptibly` for a `task` that throws nothing.
void runOnOwnThread(std::function<void()> task);

/// Gives `work()`, which runs on a thread of its own while the caller polls the application. If
/// that throws, so does this, at once. The work is then abandoned but goes on, so it must own all
/// that it uses. The caller must hold no `ForkDelay`.
template <class Work> std::invoke_result_t<Work> runInterruptibly(Work work) {
  const auto task =
      std::make_shared<std::packaged_task<std::invoke_result_t<Work>()>>(std::move(work));
  auto result = task->get_future();
  runOnOwnThread([task] { (*task)(); });
  return result.get();
}

/// Ends such work early, by throwing, if nobody waits for it any more.
void stopIfAbandoned();

} // namespace tnp::runtime
