// The orders in which the passes run.
#pragma once

#include "Codegen/CPU/Target.h"

#include "mlir/Pass/PassManager.h"

namespace tnp::codegen {

enum class Pipeline : uint8_t {
  /// `tnp-cpu`: a whole function, fused and vectorized.
  Cpu,
  /// `tnp-eager`: one kernel for any extents and strides.
  Eager,
  /// `tnp-plain`: a scalar loop nest for each op, by upstream passes. The others must agree with
  /// it.
  Plain,
};

/// Some passes of a pipeline, named for the IR that they leave.
struct PipelineStage {
  llvm::StringLiteral name;
  void (*addPasses)(mlir::OpPassManager &, const CpuTarget &);
};

/// From a module in the `ndarray` dialect to one in the LLVM dialect.
llvm::ArrayRef<PipelineStage> stagesOf(Pipeline pipeline);

/// Folds, removes dead and repeated ops and proven checks, and hoists out of loops.
void addSimplifyPasses(mlir::OpPassManager &passes);

/// Every dialect and interface that the pipelines need.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pipeline, and each pass in one, known by name.
void registerPassesAndPipelines();

} // namespace tnp::codegen
