// Holds the devices' memory, and knows which of its bytes were ever set.
#pragma once

#include "Error.h"

#include <cstdlib>
#include <memory>
#include <vector>

namespace standin {

constexpr int kDeviceCount = 2;
constexpr size_t kDeviceBytes = static_cast<size_t>(1) << 30;

/// An allocation, a module's table or a shared variable.
struct Region {
  struct Free {
    void operator()(uint8_t *bytes) const { std::free(bytes); }
  };
  /// Where the race detector keeps the history of a part of the region.
  struct Page {
    uint64_t launch = 0;
    uint32_t firstCell = 0, granuleShift = 0;
  };

  Region(std::string name, size_t size);

  void checkBounds(uint64_t offset, size_t count) const {
    if (offset > size || count > size - offset)
      fail(IllegalAddress, "access of ", count, " bytes at offset ", static_cast<int64_t>(offset),
           " is out of bounds of ", name, " (", size, " bytes)");
  }
  /// Returns bytes that must have been set.
  const uint8_t *read(uint64_t offset, size_t count) const;
  /// Returns bytes that the caller must set.
  uint8_t *write(uint64_t offset, size_t count);
  [[noreturn]] void failUnset(uint64_t offset) const;

  std::string name;
  size_t size;
  std::unique_ptr<uint8_t, Free> bytes;
  /// One for each byte that was set, and zero for the others.
  std::unique_ptr<uint8_t, Free> set;
  std::vector<Page> pages;
  uint64_t base = 0;
  int device = 0;
  bool shared = false, constant = false;
};

/// Returns a region of unset global memory, at an address that no other ever has.
Region &allocate(int device, size_t size, std::string name);
void release(uint64_t address);
/// Returns the live region of `device` that is nearest to `address`, which may lie outside it.
Region &findRegion(uint64_t address, int device);

/// Addresses that agree above this bit belong to one region. A region lies in the middle of its
/// slot, so that a wild index in either direction is still reported against it.
constexpr int kSlotShift = 34;

} // namespace standin
