// A readers-writer lock that cannot starve its writers.
#pragma once

#include <pthread.h>

namespace tnp::runtime {

/// Like `std::shared_mutex`, but a waiting writer holds up new readers. With the standard one,
/// readers that overlap keep a writer out for ever. The price is that a thread must not take a
/// shared lock twice: a writer that arrives in between would wait for the first, and block the
/// second.
class WriterFirstMutex {
public:
  constexpr WriterFirstMutex() = default;
  WriterFirstMutex(const WriterFirstMutex &) = delete;

  void lock() { pthread_rwlock_wrlock(&state); }
  void lock_shared() { pthread_rwlock_rdlock(&state); }
  /// Either of the two gives up either kind of lock.
  void unlock() { pthread_rwlock_unlock(&state); }
  void unlock_shared() { unlock(); }

private:
  pthread_rwlock_t state = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
};

} // namespace tnp::runtime
