// Runs the loops around a kernel.
#include "Eager/Launch.h"

#include <algorithm>

namespace tnp::eager {

/// A task takes at least this many elements: about 5 us.
constexpr std::int64_t kElementsPerTask = 16 << 10;

void runInLoops(const compiler::Executable &kernel, std::span<void *const> buffers,
                const std::int64_t *layout, const OuterLoops &loops) {
  TNP_ASSERT(loops.steps.size() == loops.extents.size() * buffers.size(),
             "each loop has a step for each buffer");
  const auto runCalls = [&](std::int64_t begin, std::int64_t end) {
    detail::SmallVector<void *, kInlineBuffers> moved;
    moved.resize(buffers.size());
    for (std::int64_t call = begin; call < end; ++call) {
      // The loops' indices are the digits of `call`, with their extents for bases.
      std::ranges::copy(buffers, moved.begin());
      const std::int64_t *step = loops.steps.data();
      for (std::int64_t rest = call; const std::int64_t extent : loops.extents) {
        for (void *&buffer : moved)
          buffer = static_cast<std::byte *>(buffer) + rest % extent * *step++;
        rest /= extent;
      }
      kernel.runKernel(moved.data(), layout);
    }
  };
  const std::int64_t calls = core::elementCount(loops.extents);
  if (kernel.device.is_gpu())
    return runCalls(0, calls);
  const std::int64_t callsPerTask =
      std::max<std::int64_t>(kElementsPerTask / loops.elementsPerCall, 1);
  runtime::parallelFor((calls + callsPerTask - 1) / callsPerTask, [&](std::int64_t task) {
    runCalls(task * callsPerTask, std::min((task + 1) * callsPerTask, calls));
  });
}

} // namespace tnp::eager
