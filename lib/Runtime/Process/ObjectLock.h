// A lock that is cheap enough for each array to have one.
#pragma once

#include <atomic>
#include <cstdint>

namespace tnp::runtime {

/// It is recursive, since a callback or a signal's handler may run while it is held. A thread that
/// waits gives up the application's lock, and can be interrupted. In the child of a `fork` it is
/// free, unless the forking thread held it.
class ObjectLock {
public:
  void lock() {
    const std::uint64_t self = threadNumber();
    std::uint64_t holder = 0;
    if (owner.compare_exchange_strong(holder, self, std::memory_order_acquire))
      depth = 0;
    else if (holder == self)
      ++depth;
    else
      wait(self);
  }

  void unlock() {
    if (depth > 0)
      --depth;
    else
      owner.store(0, std::memory_order_release);
  }

private:
  static std::uint64_t threadNumber() { return ownNumber != 0 ? ownNumber : numberThread(); }
  static std::uint64_t numberThread();
  void wait(std::uint64_t self);

  static inline constinit thread_local std::uint64_t ownNumber = 0;

  std::atomic<std::uint64_t> owner = 0;
  /// How often the owner has taken it again.
  std::uint32_t depth = 0;
};

} // namespace tnp::runtime
