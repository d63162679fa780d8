// Checks and performs the memory accesses of a warp's lanes.
#pragma once

#include "Machine/Warp.h"

#include <cstring>

namespace standin {

/// Serves one instruction, whose address is its first register plus its immediate, and which moves
/// `Size` bytes a lane. Accesses that are not `plain` are atomic, and never race.
template <size_t Size> class Access {
public:
  Access(Warp &warp, const Instruction &instruction, bool plain)
      : warp(warp), block(*warp.block), instruction(instruction), plain(plain) {}

  void load(unsigned lane, void *value) {
    Place place = locate(lane);
    if (place.space == Space::Param) {
      const std::vector<uint8_t> &parameters = block.launch.parameters;
      checkBounds(place.offset, parameters.size(), "the parameters");
      std::memcpy(value, &parameters[place.offset], Size);
    } else if (place.space == Space::Local) {
      std::memcpy(value, local(lane, place.offset), Size);
    } else {
      if (std::memcmp(region->set.get() + place.offset, kSet.data(), Size) != 0)
        region->failUnset(place.offset);
      if (plain)
        block.races.read(*region, place.offset, kShift, warp.firstThread + lane);
      std::memcpy(value, region->bytes.get() + place.offset, Size);
    }
  }

  void store(unsigned lane, const void *value) {
    Place place = locate(lane);
    if (place.space == Space::Local) {
      std::memcpy(local(lane, place.offset), value, Size);
      return;
    }
    if (place.space == Space::Param || region->constant)
      fail(IllegalAddress, "store to constant memory");
    if (plain)
      block.races.write(*region, place.offset, kShift, warp.firstThread + lane, value);
    std::memcpy(region->bytes.get() + place.offset, value, Size);
    std::memset(region->set.get() + place.offset, 1, Size);
  }

private:
  struct Place {
    Space space;
    uint64_t offset;
  };

  static constexpr unsigned kShift = std::countr_zero(Size);
  static constexpr std::array<uint64_t, 2> kSet{0x0101010101010101, 0x0101010101010101};

  /// For global and shared memory this also sets `region`, and checks its bounds.
  [[gnu::always_inline]] Place locate(unsigned lane) {
    uint64_t address = warp.regs[instruction.regs[0]][lane] + instruction.immediate;
    Space space = instruction.space;
    if (space == Space::Generic) {
      uint64_t tag = address >> 32;
      bool inWindow =
          tag >= static_cast<uint64_t>(Space::Shared) && tag <= static_cast<uint64_t>(Space::Param);
      space = inWindow ? Space(tag) : Space::Global;
      address -= window(space);
    }
    if (space != Space::Global)
      address = static_cast<uint32_t>(address);
    if (address % Size)
      fail(MisalignedAddress, "misaligned access of ", Size, " bytes at 0x", hex(address));
    if (space == Space::Global) {
      if (!region || region->shared || (address ^ region->base) >> kSlotShift)
        region = &findRegion(address, block.launch.device);
    } else if (space == Space::Shared) {
      if (address >> kSharedSlotShift >= block.shared.size())
        fail(IllegalAddress, "0x", hex(address), " is out of bounds of shared memory");
      region = &block.shared[address >> kSharedSlotShift];
    } else {
      return {space, address};
    }
    region->checkBounds(address - region->base, Size);
    return {space, address - region->base};
  }

  static void checkBounds(uint64_t offset, size_t size, const char *name) {
    if (offset + Size > size)
      fail(IllegalAddress, "offset ", offset, " is out of bounds of ", name, " (", size, " bytes)");
  }

  uint8_t *local(unsigned lane, uint64_t offset) {
    size_t size = block.launch.kernel->localBytes;
    checkBounds(offset, size, "local memory");
    return &warp.local[lane * size + offset];
  }

  Warp &warp;
  Block &block;
  const Instruction &instruction;
  bool plain;
  Region *region = nullptr;
};

} // namespace standin
