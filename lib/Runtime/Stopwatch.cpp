// Adds the time between two laps to the kernel that the first one named.
#include "Runtime/Stopwatch.h"

#include "Core/Assert.h"
#include "Runtime/Cuda/Call.h"

namespace tnp::runtime {

static constinit thread_local Stopwatch *current = nullptr;

Stopwatch::Stopwatch(std::size_t kernels) : totals(kernels) { current = this; }
Stopwatch::~Stopwatch() { current = nullptr; }

void Stopwatch::lap(std::int64_t kernel) noexcept {
  TNP_ASSERT(current && kernel < std::ssize(current->totals),
             "code that takes laps runs under a stopwatch with a total for each kernel");
  // A GPU's kernel has only been queued so far.
  cuda::Call::settle();
  const Clock::time_point now = Clock::now();
  if (current->running >= 0) {
    Total &total = current->totals[current->running];
    total = {total.time + (now - current->since), total.calls + 1};
  }
  current->running = kernel;
  current->since = now;
}

} // namespace tnp::runtime
