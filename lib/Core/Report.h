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

/// An intermediate value that fusion chose to store.
struct StoreReport {
  /// The primitive that computes it, and the position of that instruction.
  std::string primitive;
  std::size_t position;
  Shape shape;
  /// In words for users.
  std::string reason;

  friend bool operator==(const StoreReport &, const StoreReport &) = default;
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
  /// Those of the instructions that it computes, in `Program::locations()`.
  std::vector<std::size_t> positions = {};
  std::vector<StoreReport> stores = {};
};

} // namespace tnp::core
