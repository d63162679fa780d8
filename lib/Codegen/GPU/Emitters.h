// The shapes of launches that kernels for a GPU are made of. Each does as its schedule says.
#pragma once

#include "Codegen/GPU/ThreadMapping.h"

namespace tnp::codegen {

/// Emits the launches of a dispatch. Fails, with a diagnostic, unless its schedule fits its loops.
mlir::LogicalResult emitLaunches(GpuBuilder &builder, KernelGraph &graph);

/// Emits a sweep as one launch.
mlir::LogicalResult emitBlockSweep(GpuBuilder &builder, kernel::SweepOp sweep);

/// Gives the whole kernel to one thread.
void emitSerially(GpuBuilder &builder, const Evaluator &outside);

/// Gives each point of the results, or each vector of them, a thread.
void emitMap(GpuBuilder &builder, const Evaluator &outside, const NestSchedule &results);

/// Gives each point of the results a group of threads, which share the terms of its reductions.
void emitReductions(GpuBuilder &builder, const Evaluator &outside, kernel::GpuAttr schedule);

/// Emits the loops of the reduction `node` for one thread.
Values reduceSerially(const Node &node, Evaluator &point);

void emitScan(GpuBuilder &builder, const Evaluator &outside);

/// Emits a scatter whose windows may meet.
void emitOrderedScatter(GpuBuilder &builder, const Evaluator &outside);

/// Emits a kernel that has a contraction.
void emitMatmul(GpuBuilder &builder, KernelGraph &graph, kernel::GpuAttr schedule);

/// Copies a row-major buffer.
void emitCopy(GpuBuilder &builder, mlir::Value from, mlir::Value to);

} // namespace tnp::codegen
