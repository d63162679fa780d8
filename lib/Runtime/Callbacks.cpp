// The table of callbacks, which running code reads without a lock.
#include "Runtime/Callbacks.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "Runtime/Process/Fork.h"
#include "tnp/error.h"

#include <atomic>
#include <bit>
#include <mutex>
#include <vector>

namespace tnp::runtime {
namespace {

using Slot = std::atomic<const Callback *>;

/// The low half of a callback's number is its slot, and the high half counts the callbacks that
/// have had that slot. So a number that has outlived its callback finds no other.
constexpr int kSlotBits = 32;

/// Slots count from 1. Chunk `k` holds those from 2^k up, so the table grows without moving any.
constinit std::array<std::atomic<Slot *>, kSlotBits> chunks{};

/// Null if the table does not reach that far.
Slot *slotOf(std::int64_t number) {
  const auto slot = static_cast<std::uint32_t>(number);
  if (slot == 0)
    return nullptr;
  const int k = std::bit_width(slot) - 1;
  Slot *chunk = chunks[k].load(std::memory_order_acquire);
  return chunk ? chunk + (slot - (1U << k)) : nullptr;
}

class Numbers {
public:
  /// Never destroyed, since the application's static objects may own callbacks.
  static Numbers &instance() {
    static auto *const numbers = new Numbers;
    return *numbers;
  }

  std::int64_t take() {
    const ForkSafeLock lock(mutex);
    if (!unused.empty()) {
      const std::uint64_t number = unused.back() + (std::uint64_t{1} << kSlotBits);
      unused.pop_back();
      return static_cast<std::int64_t>(number);
    }
    if (const std::uint32_t slot = slots + 1; std::has_single_bit(slot)) {
      // With room for every slot, `giveBack` cannot fail.
      unused.reserve(2 * std::size_t{slot});
      chunks[std::countr_zero(slot)].store(new Slot[slot](), std::memory_order_release);
    }
    return ++slots;
  }

  void giveBack(std::int64_t number) {
    const ForkSafeLock lock(mutex);
    unused.push_back(number);
  }

private:
  std::mutex mutex;
  std::uint32_t slots = 0;
  /// The last number of each slot that is free.
  std::vector<std::uint64_t> unused;
};

} // namespace

Callback::Callback(std::string name, ForeignFunction function)
    : name(std::move(name)), function(std::move(function)), number(Numbers::instance().take()) {
  TNP_ASSERT(!slotOf(number)->load(), "a new callback gets a free slot");
  slotOf(number)->store(this, std::memory_order_release);
}

Callback::~Callback() {
  slotOf(number)->store(nullptr, std::memory_order_release);
  Numbers::instance().giveBack(number);
}

const Callback &Callback::find(std::int64_t number) {
  const Slot *slot = slotOf(number);
  const Callback *found = slot ? slot->load(std::memory_order_acquire) : nullptr;
  if (!found || found->number != number)
    core::fail<ValueError>("call: no callback has the handle ", number,
                           "; a program with callbacks runs only in the process that traced it");
  return *found;
}

} // namespace tnp::runtime
