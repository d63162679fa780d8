// Lets the application give up a lock of its own, such as Python's, while tnp works or waits.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <mutex>

namespace tnp::runtime {

/// Work on fewer elements is over before such a lock could have changed hands to any gain.
inline constexpr std::int64_t kLongWorkElements = 16 << 10;

/// Calls the hooks of `set_blocking_hooks`, if `isLong`. No code of the application may run inside
/// one, but for its `poll` and its callbacks.
class BlockingSection {
public:
  explicit BlockingSection(bool isLong = true) {
    if (isLong)
      enter();
  }
  BlockingSection(const BlockingSection &) = delete;
  BlockingSection &operator=(const BlockingSection &) = delete;
  ~BlockingSection() {
    if (after)
      after(token);
  }

private:
  void enter();

  void (*after)(void *) = nullptr;
  void *token = nullptr;
};

/// Soon enough for a key press, and too seldom for a contended lock to show.
inline constexpr std::chrono::milliseconds kPollPeriod{50};

/// Calls the application's `poll`. Throws what that throws.
void pollApplicationNow();
/// The same, if a `kPollPeriod` has passed since the last time.
void pollApplication();
/// The same for generated code, as `abi::kPollName`. It also ends the code if anything is deferred.
std::int64_t pollFromCode() noexcept;

/// No exception may pass through generated code. This keeps the one that is being handled, until
/// the code has returned and its caller rethrows it.
void deferException() noexcept;
void rethrowDeferred();
/// Gives it up without throwing it. Null if there is none.
std::exception_ptr takeDeferred() noexcept;

/// Locks a mutex whose holder may be running the application's code, and so be waiting for its
/// lock.
inline std::unique_lock<std::mutex> lockBlocking(std::mutex &mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) {
    const BlockingSection waiting;
    lock.lock();
  }
  return lock;
}

} // namespace tnp::runtime
