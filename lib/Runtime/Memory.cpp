// Free lists by size class: small blocks stay with their thread, and large ones are shared.
//
// malloc would do for neither. It takes several times as long for an aligned small block, and it
// hands large ones back to the system, so that each new result pays for its page faults again.
#include "Runtime/Memory.h"

#include "Core/Abi.h"
#include "Core/Assert.h"
#include "Core/Text.h"
#include "tnp/error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <malloc.h>
#include <mutex>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace tnp::runtime {
namespace {

/// An array's header and a few elements.
constexpr std::size_t kSmallestBlock = 256;
/// Up to here, a lock would show beside the work on the block's elements.
constexpr std::size_t kLargestSmallBlock = std::size_t{64} << 10;
/// What idle blocks may add to the application's footprint: for each thread, and in all.
constexpr std::size_t kThreadBudget = std::size_t{2} << 20;
constexpr std::size_t kSharedBudget = std::size_t{256} << 20;

/// Such a page takes one fault and one entry of the TLB, and spreads evenly over a cache's sets. A
/// block of just that size gets none, since a thread's workspace is one and stays mostly untouched.
constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// There are four classes to each doubling, so a block wastes under a fifth of itself.
struct SizeClass {
  explicit SizeClass(std::size_t requested) {
    // Round up to 5, 6, 7 or 8 steps of 2^shift, which the top three bits of the size give.
    // Most blocks are of the smallest class, for which this folds to constants.
    if (requested <= kSmallestBlock) [[likely]]
      roundUp(kSmallestBlock);
    else
      roundUp(requested);
  }

  void roundUp(std::size_t requested) {
    const std::size_t last = requested - 1;
    const std::size_t shift = std::bit_width(last) - 3;
    const std::size_t steps = (last >> shift) + 1;
    index = 4 * shift + steps;
    bytes = steps << shift;
  }

  std::size_t index = 0, bytes = 0;
};

/// One intrusive list for each size class: an idle block holds the address of the next.
template <std::size_t LargestBlock, std::size_t Budget> class FreeLists {
public:
  void *take(SizeClass size) {
    void *block = heads[size.index];
    if (block) {
      heads[size.index] = next(block);
      held -= size.bytes;
    }
    return block;
  }

  /// Returns false if the block would exceed the budget, and is the caller's to free.
  bool keep(void *block, SizeClass size) {
    // AddressSanitizer sees the use of a released block only if it is freed.
    if (__has_feature(address_sanitizer) || held + size.bytes > Budget)
      return false;
    next(block) = std::exchange(heads[size.index], block);
    held += size.bytes;
    return true;
  }

  void clear() {
    for (void *&head : heads)
      while (head)
        std::free(std::exchange(head, next(head)));
    held = 0;
  }

private:
  static void *&next(void *&block) { return *static_cast<void **>(block); }

  std::array<void *, 4 * std::bit_width(LargestBlock)> heads{};
  std::size_t held = 0;
};

/// It has no destructor, so that the fast path needs no check that it has been constructed.
struct ThreadCache {
  FreeLists<kLargestSmallBlock, kThreadBudget> lists;
  /// Whether the thread's end will free the lists. Otherwise they take no blocks.
  bool open = false;
};
constinit thread_local ThreadCache threadCache;

struct ThreadCacheLifetime {
  ThreadCacheLifetime() { threadCache.open = true; }
  ~ThreadCacheLifetime() {
    threadCache.open = false;
    threadCache.lists.clear();
  }
};

// The lock is only ever tried: nobody waits for it, not even the child of an ill-timed fork.
std::mutex sharedMutex;
FreeLists<kSharedBudget, kSharedBudget> sharedLists;

[[gnu::noinline]] void *allocateSlowly(SizeClass size) {
  static thread_local const ThreadCacheLifetime lifetime;
  if (size.bytes > kLargestSmallBlock && size.bytes <= kSharedBudget)
    if (const std::unique_lock lock(sharedMutex, std::try_to_lock); lock)
      if (void *block = sharedLists.take(size))
        return block;
  void *block = nullptr;
  const bool isHuge = size.bytes > kHugePage;
  if (posix_memalign(&block, isHuge ? kHugePage : abi::kAlignment, size.bytes) != 0)
    core::fail<MemoryError>("cannot allocate ", size.bytes, " bytes for an array");
  if (isHuge)
    madvise(block, size.bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return block;
}

[[gnu::noinline]] bool keepShared(void *block, SizeClass size) {
  TNP_ASSERT(block && std::bit_cast<std::uintptr_t>(block) % abi::kAlignment == 0,
             "a released block has come from `allocate`");
  const std::unique_lock lock(sharedMutex, std::try_to_lock);
  if (!lock || size.bytes > kSharedBudget)
    return false;
  // A full pool holds the sizes of an earlier phase of the program, so it starts over.
  if (sharedLists.keep(block, size))
    return true;
  sharedLists.clear();
  return sharedLists.keep(block, size);
}

} // namespace

void *allocate(std::size_t bytes) {
  const SizeClass size(bytes);
  if (size.bytes <= kLargestSmallBlock)
    if (void *block = threadCache.lists.take(size))
      return block;
  return allocateSlowly(size);
}

void release(void *block, std::size_t bytes) noexcept {
  const SizeClass size(bytes);
  const bool kept = size.bytes <= kLargestSmallBlock
                        ? threadCache.open && threadCache.lists.keep(block, size)
                        : keepShared(block, size);
  if (!kept)
    std::free(block);
}

void freeIdleBlocks() {
  threadCache.lists.clear();
  // Other threads hold the lock for moments only. In the child of a fork it may never be free.
  constexpr int kAttempts = 1000;
  for (int attempt = 0; attempt < kAttempts; ++attempt, std::this_thread::yield())
    if (const std::unique_lock lock(sharedMutex, std::try_to_lock); lock) {
      sharedLists.clear();
      break;
    }
  // malloc keeps what is freed in the middle of its heap.
  malloc_trim(0);
}

void discardPages(void *block, std::size_t bytes) noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  if (std::align(page, page, block, bytes))
    madvise(block, bytes / page * page, MADV_DONTNEED);
}

bool hasHeadroom(std::size_t bytes) {
  // The pages are never touched, so this asks only the limits on address space and on commitment.
  void *probe = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

void requireHeadroom(std::string_view purpose, std::size_t bytes) {
  if (!hasHeadroom(bytes))
    core::fail<MemoryError>(purpose, ": needs ", bytes, " bytes of free memory");
}

} // namespace tnp::runtime
