// Handles the race detector's rare cases.
#include "Machine/Races.h"

#include <cstring>

namespace standin {

void RaceDetector::refine(Region::Page &page, unsigned shift) {
  size_t first = usedCells, count = static_cast<size_t>(1) << (kPageShift - shift);
  usedCells += count;
  if (cells.size() < usedCells)
    cells.resize(usedCells);
  if (page.launch == launch)
    for (size_t i = 0; i < count; ++i)
      cells[first + i] = cells[page.firstCell + (i >> (page.granuleShift - shift))];
  page = {launch, static_cast<uint32_t>(first), shift};
}

uint64_t RaceDetector::rewrite(uint64_t last, uint64_t self, const Region &region, uint64_t offset,
                               unsigned shift, const void *value) const {
  if (std::memcmp(region.bytes.get() + offset, value, static_cast<size_t>(1) << shift) != 0)
    report("write", "write", last, region, offset);
  bool several = last >= phase && (last & ~kOtherBlock) != self;
  return self | (last < block ? kOtherBlock : last & kOtherBlock) | (several ? kSeveral : 0);
}

void RaceDetector::report(const char *access, const char *earlier, uint64_t stamp,
                          const Region &region, uint64_t offset) const {
  std::string other = concat("thread ", stamp % kPhaseStep / kThreadStep);
  if (stamp < block || (stamp & kOtherBlock))
    other = "another block";
  else if (stamp & kSeveral)
    other = "several threads, with no barrier between";
  else
    other += ", with no barrier between";
  fail(LaunchFailed, "race at offset ", offset, " of ", region.name, ": this ", access,
       " follows a ", earlier, " by ", other);
}

} // namespace standin
