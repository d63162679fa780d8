// Keeps the child of a `fork` from inheriting a lock that a thread of its parent holds.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace tnp::runtime {

/// While it lives, `fork` waits. Any number of threads may hold one, and a thread several. It comes
/// before any lock that other holders take. No user code may run meanwhile, since that may need a
/// lock which the forking thread has, such as Python's.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ~ForkDelay();
};

/// Holds a mutex, and delays `fork` meanwhile.
class ForkSafeLock {
public:
  explicit ForkSafeLock(std::mutex &mutex) : lock(mutex) {}

private:
  ForkDelay delay;
  std::scoped_lock<std::mutex> lock;
};

/// Has `fork` wait for the delays before it runs the handlers that others have registered so far.
void delayForkHandlers();

/// For locks under which user code runs: while it lives, each child starts by calling `repair`.
class ForkRepair {
public:
  explicit ForkRepair(std::function<void()> repair);
  ForkRepair(const ForkRepair &) = delete;
  ~ForkRepair();

private:
  std::list<std::function<void()>>::iterator entry;
};

} // namespace tnp::runtime
