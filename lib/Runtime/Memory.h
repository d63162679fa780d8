// Pooled memory for arrays and arenas.
#pragma once

#include <cstddef>
#include <memory>

namespace tnp::runtime {

/// At least `bytes` bytes that start on a cache line. Throws a MemoryError.
void *allocate(std::size_t bytes);
/// Takes back what `allocate(bytes)` gave, from any thread.
void release(void *block, std::size_t bytes) noexcept;

struct BlockDeleter {
  std::size_t bytes = 0;
  void operator()(void *block) const noexcept { release(block, bytes); }
};

using Block = std::unique_ptr<void, BlockDeleter>;
inline Block allocateBlock(std::size_t bytes) { return {allocate(bytes), {bytes}}; }

} // namespace tnp::runtime
