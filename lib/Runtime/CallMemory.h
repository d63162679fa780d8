// The memory that generated code asks for while it runs.
#pragma once

#include "tnp/device.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tnp::runtime {

/// Throws a MemoryError for a size that has stopped at `abi::kUnattainableBytes`, or is beyond it.
void requireAttainable(double bytes);

/// While it lives, it serves the calling thread's `abi::kAllocateName` and `kAllocateResultName`.
/// It owns all that it hands out, so code that returns early leaks nothing.
class CallMemory {
public:
  explicit CallMemory(Device device);
  CallMemory(const CallMemory &) = delete;

  /// The functions of Core/Abi.h. An exception is deferred.
  static void *allocate(std::int64_t slot, std::int64_t bytes, std::int64_t position) noexcept;
  static void *allocateResult(std::int64_t output, const std::int64_t *extents,
                              std::int64_t position) noexcept;

protected:
  ~CallMemory();

  /// Makes the array for an output, and gives the address of its elements.
  virtual void *makeResult(std::size_t output, const std::int64_t *extents) = 0;

  const Device device;

private:
  struct Slot {
    void *address = nullptr;
    std::size_t bytes = 0;
  };

  static void *attempt(std::int64_t position, const auto &allocation) noexcept;
  void *grow(std::size_t slot, std::size_t bytes);
  void release(Slot slot) const noexcept;

  /// That of the call whose callback has made this one, if any.
  CallMemory *outer;
  std::vector<Slot> slots;
  /// On a GPU: the blocks that slots have outgrown, which commands not yet submitted may name.
  std::vector<Slot> outgrown;
};

} // namespace tnp::runtime
