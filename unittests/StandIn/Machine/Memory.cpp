// Allocates device memory at addresses that the host cannot use.
#include "Machine/Memory.h"

#include <array>
#include <cstring>

namespace standin {

namespace {
struct AddressSpace {
  std::vector<std::unique_ptr<Region>> slots;
  std::array<size_t, kDeviceCount> used{};
};
} // namespace

/// Above the 48 bits of a process's addresses, so that an access from the host crashes.
constexpr uint64_t kFirstAddress = static_cast<uint64_t>(1) << 52;
/// The driver promises this alignment, and the stand-in gives no more.
constexpr uint64_t kAlignment = 256;

// Never destroyed, since a client's static destructors may still free memory.
static AddressSpace &addressSpace() {
  static auto *space = new AddressSpace;
  return *space;
}

static uint64_t slotOf(uint64_t address) { return (address - kFirstAddress) >> kSlotShift; }

// calloc leaves large blocks untouched, so they cost only what is used of them.
static uint8_t *zeros(size_t size) {
  if (void *bytes = std::calloc(size + 1, 1))
    return static_cast<uint8_t *>(bytes);
  fail(OutOfMemory, "the host has no room for ", size, " bytes");
}

Region::Region(std::string name, size_t size)
    : name(std::move(name)), size(size), bytes(zeros(size)), set(zeros(size)) {}

const uint8_t *Region::read(uint64_t offset, size_t count) const {
  checkBounds(offset, count);
  if (const void *unset = std::memchr(set.get() + offset, 0, count))
    failUnset(static_cast<const uint8_t *>(unset) - set.get());
  return bytes.get() + offset;
}

uint8_t *Region::write(uint64_t offset, size_t count) {
  checkBounds(offset, count);
  std::memset(set.get() + offset, 1, count);
  return bytes.get() + offset;
}

void Region::failUnset(uint64_t offset) const {
  fail(LaunchFailed, "read of unset memory at offset ", offset, " of ", name);
}

Region &allocate(int device, size_t size, std::string name) {
  AddressSpace &space = addressSpace();
  if (size > kDeviceBytes - space.used[device])
    fail(OutOfMemory, "out of memory: device ", device, " has ", kDeviceBytes - space.used[device],
         " bytes free, not ", size);
  auto region = std::make_unique<Region>(std::move(name), size);
  region->base = kFirstAddress + ((2 * space.slots.size() + 1) << (kSlotShift - 1)) + kAlignment;
  region->name += " at 0x" + hex(region->base);
  region->device = device;
  space.used[device] += size;
  return *space.slots.emplace_back(std::move(region));
}

void release(uint64_t address) {
  AddressSpace &space = addressSpace();
  std::unique_ptr<Region> &region = space.slots[slotOf(address)];
  space.used[region->device] -= region->size;
  region.reset();
}

Region &findRegion(uint64_t address, int device) {
  AddressSpace &space = addressSpace();
  if (slotOf(address) >= space.slots.size())
    fail(IllegalAddress, "0x", hex(address), " is not a device address");
  Region *region = space.slots[slotOf(address)].get();
  if (!region)
    fail(IllegalAddress, "0x", hex(address), " is in memory that was freed");
  if (region->device != device)
    fail(IllegalAddress, region->name, " is on device ", region->device, ", not on device ",
         device);
  return *region;
}

} // namespace standin
