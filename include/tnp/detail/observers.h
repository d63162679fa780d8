// Tells a shortcut whether it may skip dispatch.
#pragma once

#include "tnp/detail/export.h"

#include <atomic>

namespace tnp::detail {

/// How many recorders and device scopes are open, on all threads. Mostly none is, and then nobody
/// needs to ask about its own thread, which takes as long as adding two scalars.
TNP_API extern std::atomic<int> observers;
TNP_API bool is_thread_unobserved() noexcept;

/// Whether operations run at once on the CPU, and no trace or tape needs to see them.
inline bool is_unobserved() noexcept {
  return observers.load(std::memory_order_relaxed) == 0 || is_thread_unobserved();
}

} // namespace tnp::detail
