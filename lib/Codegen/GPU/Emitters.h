// The shapes of launches that kernels for a GPU are made of.
#pragma once

#include "Codegen/GPU/Walk.h"

namespace tnp::codegen {

/// Enough to fill every multiprocessor of a large GPU. Sums are cut by shape and by this alone, so
/// that they do not depend on the GPU.
inline constexpr int64_t kEnoughBlocks = 1024;

/// Emits the launches of a kernel that has no product.
void emitLaunches(GpuBuilder &builder, const KernelGraph &graph);

/// Emits a kernel that is marked `tnp.sweep`, as one launch.
mlir::LogicalResult emitBlockSweep(GpuBuilder &builder, mlir::func::FuncOp kernel,
                                   mlir::SymbolTable &symbols);

/// Gives each point of the results, or each vector of them, a thread.
void emitMap(GpuBuilder &builder, const Evaluator &outside);

/// Gives each point of the results a team of threads, which share the terms of `reductions`.
void emitReductions(GpuBuilder &builder, const Evaluator &outside, Nodes reductions);

/// Emits the loops of the reduction `node` for one thread.
Values reduceSerially(const Node &node, Evaluator &point);

void emitScan(GpuBuilder &builder, const Evaluator &outside);

/// Emits a scatter whose windows may meet.
void emitOrderedScatter(GpuBuilder &builder, const Evaluator &outside);

/// Emits a kernel that has a contraction, for a GPU of that `capability`.
void emitProduct(GpuBuilder &builder, KernelGraph &graph, int capability);

/// Copies a row-major buffer of static shape.
void emitCopy(GpuBuilder &builder, mlir::Value from, mlir::Value to);

} // namespace tnp::codegen
