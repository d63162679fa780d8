// Keeps a block for each slot, and replaces it when the code asks for more.
#include "Runtime/CallMemory.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "Runtime/Cuda/Call.h"
#include "Runtime/Memory.h"

#include <algorithm>
#include <utility>

namespace tnp::runtime {

void requireAttainable(double bytes) {
  if (bytes >= static_cast<double>(abi::kUnattainableBytes))
    core::fail<MemoryError>("cannot allocate ", abi::kUnattainableBytes,
                            " bytes or more for an array");
}

static constinit thread_local CallMemory *current = nullptr;

CallMemory::CallMemory(Device device) : device(device), outer(std::exchange(current, this)) {}

CallMemory::~CallMemory() {
  current = outer;
  for (const Slot slot : slots)
    release(slot);
  for (const Slot slot : outgrown)
    release(slot);
}

void CallMemory::release(Slot slot) const noexcept {
  if (!slot.address)
    return;
  if (device.is_gpu())
    cuda::Gpu::of(device).release(slot.address, slot.bytes);
  else
    runtime::release(slot.address, slot.bytes);
}

void *CallMemory::grow(std::size_t slot, std::size_t bytes) {
  slots.resize(std::max(slots.size(), slot + 1));
  const Slot old = slots[slot];
  if (device.is_gpu())
    outgrown.push_back(old);
  else
    release(old);
  slots[slot] = {};
  // A value that grows with each iteration of a loop thus gets a new block only now and then.
  bytes = std::max({bytes, old.bytes + (old.bytes / 2), std::size_t{1}});
  slots[slot] = {device.is_gpu() ? cuda::Gpu::of(device).allocate(bytes) : runtime::allocate(bytes),
                 bytes};
  return slots[slot].address;
}

void *CallMemory::attempt(std::int64_t position, const auto &allocation) noexcept {
  try {
    return allocation();
  } catch (...) {
    // The code for a GPU has no early return, so its runtime has to skip the rest.
    if (current->device.is_gpu())
      cuda::Call::fail(position);
    else
      deferException();
    return nullptr;
  }
}

void *CallMemory::allocate(std::int64_t slot, std::int64_t bytes, std::int64_t position) noexcept {
  CallMemory *const memory = current;
  TNP_ASSERT(memory, "code that allocates runs under a CallMemory");
  if (slot < std::ssize(memory->slots))
    if (const Slot held = memory->slots[slot];
        held.address && std::cmp_less_equal(bytes, held.bytes)) [[likely]]
      return held.address;
  return attempt(position, [&] {
    requireAttainable(static_cast<double>(bytes));
    return memory->grow(slot, bytes);
  });
}

void *CallMemory::allocateResult(std::int64_t output, const std::int64_t *extents,
                                 std::int64_t position) noexcept {
  TNP_ASSERT(current, "code that allocates runs under a CallMemory");
  return attempt(position, [&] { return current->makeResult(output, extents); });
}

} // namespace tnp::runtime
