// The orders in which the passes run.
#pragma once

#include "Codegen/CPU/Target.h"
#include "Codegen/GPU/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace tnp::codegen {

enum class Pipeline : uint8_t {
  /// `tnp-cpu`: a whole function, fused and vectorized.
  Cpu,
  /// `tnp-eager`: one kernel for any extents and strides.
  Eager,
  /// `tnp-gpu` and `tnp-gpu-eager`: the same two as PTX, and the host code that launches it.
  Gpu,
  GpuEager,
  /// `tnp-standalone`: a whole function for one thread, whose arena is all the memory it uses.
  /// An export is one of these.
  Standalone,
  /// `tnp-plain`: a scalar loop nest for each op, by upstream passes. The others must agree with
  /// it.
  Plain,
};

struct Target {
  CpuTarget cpu;
  GpuTarget gpu = {};
  /// Whether the CPU is an AArch64.
  bool isArm = false;
  /// Whether the source locations go on into LLVM IR and PTX, as line tables. Such code holds the
  /// user's paths, and must not enter the disk cache.
  bool withLineTables = false;
  /// Whether the code runs without tnp, so that a foreign call must go to a C function.
  bool isExport = false;
};

/// Some passes of a pipeline, named for the IR that they leave.
struct PipelineStage {
  llvm::StringLiteral name;
  void (*addPasses)(mlir::OpPassManager &, const Target &);
};

/// From a module in the `ndarray` dialect to one in the LLVM dialect.
llvm::ArrayRef<PipelineStage> stagesOf(Pipeline pipeline);

/// The PTX in a module that has passed the stage "ptx".
llvm::StringRef ptxOf(mlir::ModuleOp module);

/// Folds, removes dead and repeated ops and proven checks, and hoists out of loops.
void addSimplifyPasses(mlir::OpPassManager &passes);

/// Every dialect and interface that the pipelines need.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pipeline, and each pass in one, known by name.
void registerPassesAndPipelines();

} // namespace tnp::codegen
