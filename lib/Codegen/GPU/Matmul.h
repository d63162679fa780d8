// A matrix product on a GPU, as its two emitters see it.
#pragma once

#include "Codegen/GPU/ThreadMapping.h"
#include "Codegen/Kernels/MatmulLoops.h"

namespace tnp::codegen {

struct GpuMatmul : MatmulLoops {
  GpuMatmul(GpuBuilder &builder, KernelGraph &graph);

  /// Whether a load of `operand` runs along `side`, which is its M or N, and not along K.
  bool isContiguousAlong(Use operand, LoopId side) const;
  /// Launches `body` on the points of `loops`, in vectors where the accesses of `roots` allow. It
  /// also gets the point's place in a row-major buffer over those loops.
  void forEachVector(llvm::ArrayRef<LoopId> loops, Nodes roots,
                     llvm::function_ref<void(Evaluator &, Int)> body) const;
  /// Launches the epilogue on the sum of `chunks` row-major products in a row, from `sums` on.
  void finish(mlir::Value sums, Int chunks) const;

  GpuBuilder &b;
  const Evaluator outside;
  /// The type of the sums, and that of both operands, which may be a narrower float.
  mlir::Type element, operandElement;
  const ThreadMapping batch, outerK;
  Int rows, columns, sizeK;
};

/// Asks cuBLAS, unless run-time extents turn out to be small. Gives 1 if that has done it, and else
/// 0.
Int tryLibrary(const GpuMatmul &matmul);

} // namespace tnp::codegen
