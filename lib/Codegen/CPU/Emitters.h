// The shapes of loops that kernels are made of. Each does as its schedule says.
#pragma once

#include "Codegen/CPU/Schedule.h"
#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

/// Emits the loops of a dispatch. Fails, with a diagnostic, unless its schedule fits them.
mlir::LogicalResult emitKernel(LoopBuilder &builder, KernelGraph &graph);

/// These also add a function for each stage to `symbols`.
mlir::LogicalResult emitSweep(LoopBuilder &builder, kernel::SweepOp sweep,
                              mlir::SymbolTable &symbols);
mlir::LogicalResult emitSweep(LoopBuilder &builder, kernel::TimeSweepOp sweep,
                              mlir::SymbolTable &symbols);

/// Emits the loops over a kernel's results, and the stores in them.
void emitLoopNest(LoopBuilder &builder, const KernelGraph &graph, kernel::CpuAttr schedule);

/// Emits the loops of the reduction `node` at `point`, and returns its results.
Values emitReduction(const Node &node, Evaluator &point, kernel::CpuAttr schedule);

/// Emits a kernel that is one `ordered.sort`, between row-major buffers.
void emitHeapSort(LoopBuilder &builder, ordered::SortOp op, const Buffer &input,
                  const Buffer &output);

/// Emits a kernel that has a contraction.
void emitMatmul(LoopBuilder &builder, KernelGraph &graph, kernel::CpuMatmulAttr schedule);

} // namespace tnp::codegen
