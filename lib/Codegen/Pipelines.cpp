// The pipelines, stage by stage.
#include "Codegen/Pipelines.h"

#include "Codegen/Passes.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tnp::codegen {

void addSimplifyPasses(OpPassManager &passes) {
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addNestedPass<func::FuncOp>(nd::createDropChecksPass());
  passes.addNestedPass<func::FuncOp>(nd::createSimplifyControlPass());
  passes.addPass(createLoopInvariantCodeMotionPass());
  passes.addPass(createCSEPass());
}

static void simplify(OpPassManager &passes, const CpuTarget &) { addSimplifyPasses(passes); }

static void expandMath(OpPassManager &passes) {
  passes.addNestedPass<func::FuncOp>(createExtendMathRangePass());
  passes.addNestedPass<func::FuncOp>(createExpandMathPass());
}

static void fuse(OpPassManager &passes, const CpuTarget &) {
  passes.addNestedPass<func::FuncOp>(nd::createStripDerivativesPass());
  passes.addNestedPass<func::FuncOp>(nd::createSimplifyControlPass());
  passes.addNestedPass<func::FuncOp>(createBlockCountedLoopsPass());
  passes.addNestedPass<func::FuncOp>(createArrangeOpsPass());
  passes.addPass(createNDArrayToLinalgPass());
  passes.addNestedPass<func::FuncOp>(createExpandThinContractionsPass());
  passes.addNestedPass<func::FuncOp>(createExposeSlicesPass());
  passes.addPass(createFuseKernelsPass());
  passes.addPass(createFormSweepsPass());
  // Sweeps are equal only once their stages are one.
  passes.addPass(func::createDuplicateFunctionEliminationPass());
  passes.addPass(func::createDuplicateFunctionEliminationPass());
}

static void planMemory(OpPassManager &passes, const CpuTarget &) {
  passes.addPass(createPlanMemoryPass());
}

static void makeStridedKernel(OpPassManager &passes, const CpuTarget &) {
  passes.addPass(createNDArrayToLinalgPass());
  passes.addNestedPass<func::FuncOp>(createExpandThinContractionsPass());
  passes.addNestedPass<func::FuncOp>(createMakeStridedKernelPass());
}

static void emitLoops(OpPassManager &passes, const CpuTarget &target) {
  expandMath(passes);
  passes.addPass(createEmitCpuKernelsPass({target.vectorBytes, target.cacheBytes, target.threads}));
  passes.addPass(createCallMathLibraryPass({target.vectorBytes}));
  passes.addPass(createInlineSmallKernelsPass());
}

static void emitPlainLoops(OpPassManager &passes, const CpuTarget &target) {
  passes.addNestedPass<func::FuncOp>(nd::createStripDerivativesPass());
  passes.addPass(createNDArrayToLinalgPass());
  passes.addPass(createExpandOrderedOpsPass());
  expandMath(passes);
  passes.addPass(createCallMathLibraryPass({target.vectorBytes}));
  passes.addPass(bufferization::createEmptyTensorToAllocTensorPass());
  bufferization::OneShotBufferizePassOptions bufferize;
  bufferize.bufferizeFunctionBoundaries = true;
  bufferize.allowReturnAllocsFromLoops = true;
  bufferize.unknownTypeConversion = bufferization::LayoutMapOption::IdentityLayoutMap;
  bufferize.functionBoundaryTypeConversion = bufferization::LayoutMapOption::IdentityLayoutMap;
  passes.addPass(bufferization::createOneShotBufferizePass(bufferize));
  bufferization::BufferResultsToOutParamsPassOptions outParams;
  outParams.modifyPublicFunctions = true;
  passes.addPass(bufferization::createBufferResultsToOutParamsPass(outParams));
  passes.addPass(bufferization::createOwnershipBasedBufferDeallocationPass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(bufferization::createBufferDeallocationSimplificationPass());
  passes.addPass(bufferization::createLowerDeallocationsPass());
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
}

static void convertToLLVM(OpPassManager &passes, const CpuTarget &) {
  passes.addPass(createOutlineTasksPass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createLowerRaisesPass());
  passes.addPass(createAddEntryPointPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

ArrayRef<PipelineStage> stagesOf(Pipeline pipeline) {
  static constexpr auto kCpu = std::to_array<PipelineStage>({{"ndarray", simplify},
                                                             {"linalg", fuse},
                                                             {"buffers", planMemory},
                                                             {"loops", emitLoops},
                                                             {"llvm", convertToLLVM}});
  static constexpr auto kEager = std::to_array<PipelineStage>(
      {{"buffers", makeStridedKernel}, {"loops", emitLoops}, {"llvm", convertToLLVM}});
  static constexpr auto kPlain =
      std::to_array<PipelineStage>({{"loops", emitPlainLoops}, {"llvm", convertToLLVM}});
  if (pipeline == Pipeline::Cpu)
    return kCpu;
  return pipeline == Pipeline::Eager ? ArrayRef<PipelineStage>(kEager) : kPlain;
}

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> until{*this, "until", llvm::cl::desc("The last stage to run"),
                            llvm::cl::init("llvm")};
  Option<int64_t> vectorBytes{*this, "vector-bytes",
                              llvm::cl::desc("The size of a vector register"),
                              llvm::cl::init(EmitCpuKernelsPassOptions().vectorBytes)};
  Option<int64_t> cacheBytes{*this, "cache-bytes", llvm::cl::desc("The size of a core's L2 cache"),
                             llvm::cl::init(EmitCpuKernelsPassOptions().cacheBytes)};
  Option<int64_t> threads{*this, "threads",
                          llvm::cl::desc("The threads to divide a matrix product among"),
                          llvm::cl::init(EmitCpuKernelsPassOptions().threads)};
};
} // namespace

static void registerPipeline(Pipeline pipeline, StringRef name, StringRef description) {
  const auto build = [=](OpPassManager &passes, StringRef text,
                         function_ref<LogicalResult(const Twine &)> fail) {
    PipelineOptions options;
    if (failed(options.parseFromString(text)))
      return failure();
    for (const PipelineStage &stage : stagesOf(pipeline)) {
      stage.addPasses(passes, {options.vectorBytes, options.cacheBytes, options.threads});
      if (stage.name == options.until)
        return success();
    }
    return fail(name + " has no stage '" + options.until + "'");
  };
  registerPassPipeline(name, description, build, [](auto handler) { handler(PipelineOptions()); });
}

void registerPassesAndPipelines() {
  nd::registerNDArrayPasses();
  registerCodegenPasses();
  registerPipeline(Pipeline::Cpu, "tnp-cpu", "Compiles a function: fused, vectorized and threaded");
  registerPipeline(Pipeline::Eager, "tnp-eager", "Compiles one kernel for any extents and strides");
  registerPipeline(Pipeline::Plain, "tnp-plain",
                   "Compiles a function to plain loops, as an oracle");

  registerTransformsPasses();
  bufferization::registerBufferizationPasses();
  for (auto create : std::initializer_list<std::unique_ptr<Pass> (*)()>{
           createConvertLinalgToLoopsPass, createConvertToLLVMPass, createLowerAffinePass,
           createReconcileUnrealizedCastsPass, createSCFToControlFlowPass,
           func::createDuplicateFunctionEliminationPass, memref::createExpandStridedMetadataPass})
    registerPass(create);
}

} // namespace tnp::codegen
