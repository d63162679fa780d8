// Which loops an op adds to a kernel, which it shares, and which are unrolled.
#include "Codegen/Kernels/LoopNest.h"

#include "Core/Assert.h"

using namespace mlir;

namespace tnp::codegen {

/// Enough for a 4 by 4 matrix.
constexpr int64_t kMaxUnrolledCopies = 16;
/// More accumulators than this would not stay in registers.
constexpr size_t kMaxSharingResults = 9;

LinearIndex LoopNest::addLoop(Int extent, SmallVectorImpl<LoopId> &loops) {
  return addLoops(extent, /*firstUnrolled=*/1, loops).front();
}

Position LoopNest::addLoops(ArrayRef<Int> extents, size_t firstUnrolled,
                            SmallVectorImpl<LoopId> &loops) {
  Position counters(extents.size());
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    if (extent.is(1))
      continue;
    const bool isUnrolled = axis >= firstUnrolled;
    TNP_ASSERT(!isUnrolled || extent.known(), "only a loop of known extent can be unrolled");
    if (!isUnrolled)
      loops.push_back(all.size());
    counters[axis] = LinearIndex::along(all.size());
    all.push_back({extent, isUnrolled});
  }
  return counters;
}

LoopId LoopNest::addUnitLoop() {
  all.push_back({1, /*isUnrolled=*/false});
  return all.size() - 1;
}

LoopNest::Iteration LoopNest::enter(linalg::LinalgOp op, const Point &result, ArrayRef<Int> terms,
                                    int height) {
  TNP_ASSERT(terms.size() == op.getNumReductionLoops(), "each reduction loop has an extent");
  const bool isContraction = isa<linalg::ContractOp>(op);
  const bool hasLoops = isContraction || reducesInLoop(op);
  // Inside another reduction or on a branch, no sibling is sure to run where this one does.
  const bool isShared = hasLoops && !isContraction && result.reductionDepth == 0 &&
                        result.branch == 0 &&
                        llvm::all_of(terms, [](Int each) { return each.expression(); });
  const auto counters = llvm::map_range(terms, countersBelow);
  SharedLoops own;
  SharedLoops &group =
      isShared ? shared[{height, loopsOf(result.position), {counters.begin(), counters.end()}}]
               : own;
  if (group.results == 0 || group.results >= kMaxSharingResults) {
    group = {};
    group.counters = addLoops(terms, hasLoops ? terms.size() : 0, group.loops);
  }
  group.results += op->getNumResults();
  return {{iterationAt(op, result.position, group.counters),
           result.reductionDepth + (hasLoops ? 1 : 0), result.branch},
          group.loops,
          isShared};
}

Point LoopNest::branchOff(Point point) {
  point.branch = ++branches;
  return point;
}

std::set<LoopId> LoopNest::loopsOf(const Position &position, bool unrolled) const {
  std::set<LoopId> found;
  for (const LinearIndex &index : position)
    for (const LoopId loop : llvm::make_first_range(index.steps))
      if (all[loop].isUnrolled == unrolled)
        found.insert(loop);
  return found;
}

std::set<LoopId> LoopNest::loopsOf(const Position &position) const {
  return loopsOf(position, /*unrolled=*/false);
}

int64_t LoopNest::countCopies(const Position &position) const {
  int64_t copies = 1;
  for (const LoopId loop : loopsOf(position, /*unrolled=*/true))
    copies *= extent(loop).known().value_or(1);
  return copies;
}

SmallVector<Position, 1> LoopNest::copiesOf(const Position &position) const {
  SmallVector<Position, 1> copies{position};
  for (const LoopId loop : loopsOf(position, /*unrolled=*/true))
    for (const Position &outer : std::exchange(copies, {}))
      for (const int64_t counter : llvm::seq(extent(loop).known().value_or(1)))
        for (LinearIndex &index : copies.emplace_back(outer))
          if (const auto step = index.steps.extract(loop))
            index.offset += counter * step.mapped();
  return copies;
}

size_t firstUnrolledAxis(ArrayRef<int64_t> shape) {
  size_t first = shape.size();
  for (int64_t copies = 1; first > 0; --first) {
    const int64_t extent = shape[first - 1];
    if (extent < 1 || extent > kernel::kMaxUnrolledIterations ||
        copies * extent > kMaxUnrolledCopies)
      break;
    copies *= extent;
  }
  return first;
}

} // namespace tnp::codegen
