// Keeps a GPU's freed memory, since the driver takes long to allocate and waits for the GPU to
// free.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace tnp::cuda {

/// All work on its memory goes to one stream. So a block can be used again as soon as it is
/// released: whatever still needs its old contents comes earlier in that stream.
class Pool {
public:
  /// An idle block, or null.
  void *take(std::size_t bytes);
  /// A new block from the driver.
  void *make(std::size_t bytes);
  void release(void *block, std::size_t bytes) noexcept;
  /// Frees the idle blocks. Their last users must have run.
  void empty();
  std::size_t idleBytes() const { return held; }

private:
  struct SizeClass {
    /// It has room for all that are made, so that releasing cannot fail.
    std::vector<void *> idle;
    std::size_t made = 0;
  };

  std::map<std::size_t, SizeClass> classes;
  std::size_t held = 0;
};

} // namespace tnp::cuda
