// Finds accesses by different threads that no barrier orders.
#pragma once

#include "Machine/Memory.h"

namespace standin {

/// Blocks run one after another, each in phases that its barriers separate. An access is stamped
/// with its phase and thread, and stamps only grow, so no history ever has to be cleared.
class RaceDetector {
public:
  void beginLaunch() {
    beginBlock();
    launch = block;
    usedCells = 0;
  }
  void beginBlock() {
    beginPhase();
    block = phase;
  }
  void beginPhase() { phase += kPhaseStep; }

  /// An access is aligned to its size, which is `1 << shift`.
  void read(Region &region, uint64_t offset, unsigned shift, unsigned thread) {
    uint64_t self = phase + thread * kThreadStep, since = region.shared ? block : launch;
    for (auto [cell, end] = history(region, offset, shift); cell != end; ++cell) {
      if (!precedes(cell->writer & ~kOtherBlock, self, since))
        report("read", "write", cell->writer, region, offset);
      cell->reader = precedes(cell->reader, self, since) ? self : cell->reader | kSeveral;
    }
  }

  /// Call this before `value` is stored.
  void write(Region &region, uint64_t offset, unsigned shift, unsigned thread, const void *value) {
    uint64_t self = phase + thread * kThreadStep, since = region.shared ? block : launch;
    for (auto [cell, end] = history(region, offset, shift); cell != end; ++cell) {
      if (!precedes(cell->reader, self, since))
        report("write", "read", cell->reader, region, offset);
      bool alone = cell->writer < since ||
                   (!(cell->writer & kOtherBlock) && precedes(cell->writer, self, since));
      cell->writer = alone ? self : rewrite(cell->writer, self, region, offset, shift, value);
    }
  }

private:
  struct Cell {
    uint64_t writer = 0, reader = 0;
  };

  // The low bits of a stamp say that more threads of its phase, or of an earlier block, did the
  // same.
  static constexpr uint64_t kSeveral = 1, kOtherBlock = 2;
  static constexpr uint64_t kThreadStep = 4, kPhaseStep = 1024 * kThreadStep;
  /// Small enough that a page which is touched once stays cheap.
  static constexpr unsigned kPageShift = 9;

  bool precedes(uint64_t stamp, uint64_t self, uint64_t since) const {
    return stamp < since || stamp == self || (stamp >= block && stamp < phase);
  }

  /// A page has one cell for each unit of the narrowest access that this launch made to it.
  std::pair<Cell *, Cell *> history(Region &region, uint64_t offset, unsigned shift) {
    if (region.pages.empty())
      region.pages.resize((region.size >> kPageShift) + 1);
    Region::Page &page = region.pages[offset >> kPageShift];
    if (page.launch != launch || page.granuleShift > shift)
      refine(page, shift);
    Cell *first = &cells[page.firstCell + (offset % (1 << kPageShift) >> page.granuleShift)];
    return {first, first + (1 << (shift - page.granuleShift))};
  }

  void refine(Region::Page &page, unsigned shift);
  /// Returns the stamp of a write that competes with `last`, provided that it changes nothing.
  uint64_t rewrite(uint64_t last, uint64_t self, const Region &region, uint64_t offset,
                   unsigned shift, const void *value) const;
  [[noreturn]] void report(const char *access, const char *earlier, uint64_t stamp,
                           const Region &region, uint64_t offset) const;

  uint64_t launch = 0, block = 0, phase = 0;
  std::vector<Cell> cells;
  size_t usedCells = 0;
};

} // namespace standin
