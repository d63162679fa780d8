// Numbers the points of a nest of loops, so that neighbouring threads touch neighbouring memory.
#pragma once

#include "Codegen/GPU/Schedule.h"
#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

/// The points of the nest, in row-major order. It may take most of the innermost loop a vector at a
/// time.
class ThreadMapping {
public:
  /// With single points only.
  ThreadMapping(const KernelGraph &graph, llvm::ArrayRef<LoopId> loops);
  /// With the vectors of `nest`. It may test here whether the accesses of `roots` are aligned.
  ThreadMapping(GpuBuilder &builder, const KernelGraph &graph, const NestSchedule &nest,
                Nodes roots);

  Evaluator vectorAt(const Evaluator &outside, Int index) const;
  Evaluator singleAt(const Evaluator &outside, Int index) const;

  int64_t width = 1;
  /// Together they are all points.
  Int vectors = 0, singles = 1;
  /// A bound on the points, which is known for a tile too.
  Int maxPoints = 1;

private:
  Evaluator pointAt(const Evaluator &outside, Int index, Int perRow, Int first,
                    int64_t lanes) const;

  llvm::SmallVector<LoopId> loops;
  Int vectorsPerRow = 0, singlesPerRow = 1;
};

/// The point at which each of `loops` has come so far from the start of its span.
Evaluator enter(const Evaluator &outside, llvm::ArrayRef<LoopId> loops,
                llvm::ArrayRef<Int> distances);

} // namespace tnp::codegen
