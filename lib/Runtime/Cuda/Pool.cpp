// Lists of idle blocks, by size class.
#include "Runtime/Cuda/Pool.h"

#include "Core/Assert.h"
#include "Runtime/Cuda/Driver.h"

#include <algorithm>
#include <bit>

namespace tnp::cuda {

/// The driver hands out nothing smaller.
constexpr std::size_t kSmallestBlock = 512;
/// A block then wastes under a sixteenth of itself.
constexpr std::size_t kClassesPerDoubling = 16;

static std::size_t rounded(std::size_t bytes) {
  const std::size_t step = std::max(std::bit_floor(bytes) / kClassesPerDoubling, kSmallestBlock);
  return (bytes + step - 1) / step * step;
}

void *Pool::take(std::size_t bytes) {
  std::vector<void *> &idle = classes[rounded(bytes)].idle;
  if (idle.empty())
    return nullptr;
  void *block = idle.back();
  idle.pop_back();
  held -= rounded(bytes);
  return block;
}

void *Pool::make(std::size_t bytes) {
  auto &[idle, made] = classes[rounded(bytes)];
  idle.reserve(std::bit_ceil(made + 1));
  Address address = 0;
  driver().memAlloc(&address, rounded(bytes));
  ++made;
  return std::bit_cast<void *>(address);
}

void Pool::release(void *block, std::size_t bytes) noexcept {
  classes[rounded(bytes)].idle.push_back(block);
  held += rounded(bytes);
}

void Pool::empty() {
  for (auto &[bytes, blocks] : classes)
    for (; !blocks.idle.empty(); --blocks.made)
      driver().memFree(addressOf(take(bytes)));
  TNP_ASSERT(held == 0, "the count of idle bytes agrees with the lists");
}

} // namespace tnp::cuda
