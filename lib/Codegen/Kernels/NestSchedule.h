// A `#kernel.nest`, in terms of a graph's own loops.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// How to run a nest of loops.
struct NestSchedule {
  /// `nest` numbers its loops by their places in `loops`. It must fit them.
  static NestSchedule of(kernel::NestAttr nest, llvm::ArrayRef<LoopId> loops);
  kernel::NestAttr toAttribute(mlir::MLIRContext *context, llvm::ArrayRef<LoopId> numbered,
                               llvm::ArrayRef<int64_t> tile = {}) const;

  llvm::SmallVector<int64_t, 2> widthsOf(LoopId loop) const {
    return loop == vectorLoop ? widths : llvm::SmallVector<int64_t, 2>{1};
  }

  /// Outermost first.
  llvm::SmallVector<LoopId> loops;
  std::optional<LoopId> vectorLoop = {};
  /// The lanes of that loop: first as unrolled, then in one register.
  llvm::SmallVector<int64_t, 2> widths{1};
  /// Whether the last two loops run in tiles, for each of which the loads that are contiguous along
  /// the first of them are transposed.
  bool transposes = false;
};

/// Whether `nest` orders just these `loops`, and can have the one that it says in its lanes.
bool fits(kernel::NestAttr nest, const KernelGraph &graph, llvm::ArrayRef<LoopId> loops);
/// Whether there is a nest for each of `reductions`, which fits it.
bool fit(mlir::ArrayAttr nests, const KernelGraph &graph, Nodes reductions);

} // namespace tnp::codegen
