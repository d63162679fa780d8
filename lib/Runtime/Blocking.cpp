// Keeps the application's hooks for long work.
#include "Runtime/Blocking.h"

#include "Core/Assert.h"
#include "Runtime/Process/Fork.h"
#include "tnp/settings.h"

#include <ctime>
#include <exception>
#include <utility>

namespace tnp {

static BlockingHooks currentHooks;

void set_blocking_hooks(BlockingHooks hooks) { currentHooks = hooks; }

void runtime::BlockingSection::enter() {
  if (currentHooks.before)
    token = currentHooks.before();
  after = currentHooks.after;
}

void runtime::pollApplicationNow() {
  TNP_ASSERT(!ForkDelay::isHeld(), "no code of the application runs while `fork` is delayed");
  if (currentHooks.poll)
    currentHooks.poll();
}

void runtime::pollApplication() {
  static constinit thread_local std::int64_t last = 0;
  // Loops call this often. The coarse clock is one read of memory, and exact to a few milliseconds.
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const std::int64_t now = (time.tv_sec * 1000) + (time.tv_nsec / 1'000'000);
  if (now - last < kPollPeriod.count())
    return;
  last = now;
  pollApplicationNow();
}

static thread_local std::exception_ptr deferred;

std::int64_t runtime::pollFromCode() noexcept {
  try {
    if (!deferred)
      pollApplication();
  } catch (...) {
    deferException();
  }
  return deferred ? 1 : 0;
}

void runtime::deferException() noexcept { deferred = std::current_exception(); }
std::exception_ptr runtime::takeDeferred() noexcept { return std::exchange(deferred, nullptr); }

void runtime::rethrowDeferred() {
  if (deferred)
    std::rethrow_exception(takeDeferred());
}

} // namespace tnp
