// Keeps the child of a `fork` from inheriting a lock that a thread of its parent holds.
//
// The child has only the thread that called `fork`, so such a lock would never be released. There
// are two remedies: a `ForkDelay` makes `fork` wait until the lock is free, and a `ForkRepair`
// makes it anew in the child. docs/process.md has the guarantees that rest on them.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace tnp::runtime {

/// While it lives, `fork` waits. Any number of threads may hold one, and a thread several. It comes
/// before any lock that other holders take. No code of the application may run meanwhile, since
/// that may need a lock which the forking thread has, such as Python's.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ~ForkDelay();

  /// Whether the calling thread holds one.
  static bool isHeld();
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

/// While it lives, each child starts by calling `repair`. This is for what a delay cannot protect:
/// threads, and locks under which the application's code runs.
class ForkRepair {
public:
  explicit ForkRepair(std::function<void()> repair);
  ForkRepair(const ForkRepair &) = delete;
  ~ForkRepair();

private:
  std::list<std::function<void()>>::iterator entry;
};

} // namespace tnp::runtime
