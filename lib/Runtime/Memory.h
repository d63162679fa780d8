// Pooled memory for arrays and arenas.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace tnp::runtime {

/// At least `bytes` bytes that start on a cache line. Throws a MemoryError.
void *allocate(std::size_t bytes);
/// Takes back what `allocate(bytes)` gave, from any thread.
void release(void *block, std::size_t bytes) noexcept;

/// Frees the idle blocks that all threads share, and the calling thread's own. Another thread may
/// keep up to 2 MiB of small ones.
void freeIdleBlocks();
/// Gives the pages of a block back to the system. It stays allocated, and holds anything.
void discardPages(void *block, std::size_t bytes) noexcept;

/// Well above what the compile of a small program has been seen to take.
inline constexpr std::size_t kMinCompileBytes = 96 << 20;

/// Whether so many more bytes could be had now.
bool hasHeadroom(std::size_t bytes);
/// Throws a MemoryError unless they could. LLVM and OpenBLAS would end the process instead.
void requireHeadroom(std::string_view purpose, std::size_t bytes);

struct BlockDeleter {
  std::size_t bytes = 0;
  void operator()(void *block) const noexcept { release(block, bytes); }
};

using Block = std::unique_ptr<void, BlockDeleter>;
inline Block allocateBlock(std::size_t bytes) { return {allocate(bytes), {bytes}}; }

} // namespace tnp::runtime
