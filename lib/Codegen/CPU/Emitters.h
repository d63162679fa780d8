// The shapes of loops that kernels are made of.
#pragma once

#include "Codegen/CPU/CostModel.h"
#include "Codegen/Loops/Evaluator.h"

namespace tnp::codegen {

/// Emits the loops of a kernel. Those that run inside a task already are not cut into more.
void emitKernel(LoopBuilder &builder, KernelGraph &graph, CpuTarget target, bool isTask);

/// Emits a kernel that is marked `tnp.sweep`, and adds a function for each of its stages.
mlir::LogicalResult emitSweep(LoopBuilder &builder, mlir::func::FuncOp kernel,
                              mlir::SymbolTable &symbols, CpuTarget target);

/// Emits the loops over a kernel's results, and the stores in them.
void emitLoopNest(const Evaluator &outside, const CostModel &costs);

/// Emits the loops of the reduction `node` at `point`, and returns its results.
Values emitReduction(const Node &node, Evaluator &point, const CostModel &costs);

/// Emits a kernel that is one `ordered.sort`, between row-major buffers.
void emitHeapSort(LoopBuilder &builder, ordered::SortOp op, const Buffer &input,
                  const Buffer &output);

/// Emits a kernel that has a contraction.
void emitMatmul(KernelGraph &graph, const Evaluator &outside, const CostModel &costs);

} // namespace tnp::codegen
