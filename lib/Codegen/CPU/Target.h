// What the CPU's code generators need to know about the machine.
#pragma once

#include <cstdint>

namespace tnp::codegen {

struct CpuTarget {
  std::int64_t vectorBytes;
  /// One core's second-level cache.
  std::int64_t cacheBytes;
  /// Shapes a matrix product's tasks. It never changes a result.
  std::int64_t threads;

  std::int64_t vectorRegisters() const { return vectorBytes == 64 ? 32 : 16; }
};

} // namespace tnp::codegen
