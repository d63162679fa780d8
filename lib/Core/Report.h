// What the compiler can tell a user about the kernels that it made.
#pragma once

#include "tnp/shape.h"

#include <string>
#include <vector>

namespace tnp::core {

/// A kernel, or one stage of a sweep.
struct LoopReport {
  /// The primitives that were fused into it, each named once.
  std::vector<std::string> primitives;
  /// The elements that one iteration of its widest loop works on.
  std::int64_t lanes = 1;
};

/// One place where a compiled function calls a kernel.
struct KernelReport {
  std::string name;
  /// More than one for a sweep, and none for a function of the runtime.
  std::vector<LoopReport> stages;
  /// The most that it hands to the threads at once; on a GPU, the most threads of a launch.
  std::int64_t tasks = 1;
  /// The size of the buffers that it reads and writes, and the shape of the largest.
  double bytes = 0;
  Shape shape = {};
};

} // namespace tnp::core
