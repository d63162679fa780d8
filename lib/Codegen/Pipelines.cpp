// The pipelines, stage by stage.
#include "Codegen/Pipelines.h"

#include "Codegen/Passes.h"
#include "Core/GpuAbi.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tnp::codegen {

void addSimplifyPasses(OpPassManager &passes) {
  passes.addNestedPass<func::FuncOp>(nd::createSimplifyPass());
  passes.addNestedPass<func::FuncOp>(nd::createDropChecksPass());
  passes.addNestedPass<func::FuncOp>(nd::createNarrowUpdatesPass());
  passes.addNestedPass<func::FuncOp>(nd::createSimplifyControlPass());
  passes.addNestedPass<func::FuncOp>(nd::createHoistInvariantsPass());
  passes.addNestedPass<func::FuncOp>(nd::createNarrowReadsPass());
  passes.addNestedPass<func::FuncOp>(nd::createSimplifyPass());
  passes.addPass(createLocateConstantsPass());
}

static void simplify(OpPassManager &passes, const Target &) { addSimplifyPasses(passes); }

static void lowerToLinalg(OpPassManager &passes) {
  passes.addNestedPass<func::FuncOp>(createDecomposeOpsPass());
  passes.addPass(createNDArrayToLinalgPass());
}

static void shapeContractions(OpPassManager &passes) {
  passes.addNestedPass<func::FuncOp>(createExpandThinContractionsPass());
  passes.addNestedPass<func::FuncOp>(createFoldExtensionsPass());
}

static void expandMath(OpPassManager &passes) {
  passes.addNestedPass<func::FuncOp>(createExtendMathRangePass());
  passes.addNestedPass<func::FuncOp>(createExpandMathPass());
}

static void callMath(OpPassManager &passes, const Target &target) {
  passes.addPass(createDefineAppliedFunctionsPass({target.cpu.vectorBytes}));
  passes.addPass(createCallMathLibraryPass({target.cpu.vectorBytes, target.isArm}));
}

template <Pipeline Whole> static void fuse(OpPassManager &passes, const Target &) {
  constexpr bool kForGpu = Whole == Pipeline::Gpu;
  // A custom rule computes its function's value again.
  passes.addNestedPass<func::FuncOp>(nd::createStripDerivativesPass({/*onlyCustom=*/true}));
  passes.addPass(createCSEPass());
  passes.addNestedPass<func::FuncOp>(nd::createStripDerivativesPass());
  passes.addNestedPass<func::FuncOp>(createPredicateMaskedOpsPass());
  passes.addNestedPass<func::FuncOp>(nd::createSimplifyControlPass());
  if (!kForGpu)
    passes.addNestedPass<func::FuncOp>(createBlockCountedLoopsPass());
  passes.addNestedPass<func::FuncOp>(nd::createUnrollRotationsPass());
  // A GPU's host would have to wait at each of the branches that this makes.
  if (!kForGpu)
    passes.addNestedPass<func::FuncOp>(createDeferChecksPass());
  passes.addNestedPass<func::FuncOp>(createArrangeOpsPass());
  lowerToLinalg(passes);
  shapeContractions(passes);
  passes.addNestedPass<func::FuncOp>(createExposeSlicesPass());
  passes.addNestedPass<func::FuncOp>(createFuseKernelsPass({kForGpu}));
  passes.addNestedPass<func::FuncOp>(createFormSweepsPass({kForGpu}));
  passes.addNestedPass<func::FuncOp>(createDispatchSoleOpsPass({/*sorts=*/Whole != Pipeline::Cpu}));
  passes.addNestedPass<func::FuncOp>(createTieOperandsPass());
}

template <Pipeline Whole> static void planMemory(OpPassManager &passes, const Target &) {
  passes.addPass(createPlanMemoryPass({/*standalone=*/Whole == Pipeline::Standalone}));
  passes.addPass(createOutlineKernelsPass());
  passes.addPass(func::createDuplicateFunctionEliminationPass());
}

static void makeStridedKernel(OpPassManager &passes, const Target &) {
  lowerToLinalg(passes);
  shapeContractions(passes);
  passes.addNestedPass<func::FuncOp>(createMakeStridedKernelPass());
}

// Math is expanded first, so that the cost model counts the instructions that will run.
static void scheduleForCpu(OpPassManager &passes, const Target &target) {
  expandMath(passes);
  passes.addPass(createScheduleKernelsPass(
      {target.cpu.vectorBytes, target.cpu.cacheBytes, target.cpu.threads}));
}

static void scheduleForOneThread(OpPassManager &passes, const Target &target) {
  scheduleForCpu(passes, {{target.cpu.vectorBytes, target.cpu.cacheBytes, /*threads=*/1}});
}

static void scheduleForGpu(OpPassManager &passes, const Target &target) {
  passes.addNestedPass<func::FuncOp>(createExpandInverseFunctionsPass());
  passes.addNestedPass<func::FuncOp>(createExpandMathPass());
  passes.addPass(createScheduleKernelsPass({.forGpu = true, .capability = target.gpu.capability}));
}

static void emitLoops(OpPassManager &passes, const Target &target) {
  passes.addPass(createEmitCpuKernelsPass());
  passes.addPass(createExpandExtentsPass());
  passes.addPass(createExpandHalfFloatsPass());
  callMath(passes, target);
  passes.addPass(createInlineSmallKernelsPass());
}

static void emitStandaloneLoops(OpPassManager &passes, const Target &target) {
  emitLoops(passes, target);
  passes.addPass(createMakeStandalonePass());
  if (target.isExport)
    passes.addPass(createLowerRuntimeCallsPass({.direct = true}));
}

static void emitLaunches(OpPassManager &passes, const Target &) {
  passes.addPass(createEmitGpuKernelsPass());
  passes.addPass(createExpandExtentsPass());
  passes.addPass(createExpandHalfFloatsPass());
  passes.addPass(createMergeLaunchesPass());
}

static void compileToPtx(OpPassManager &passes, const Target &target) {
  passes.addPass(createLowerRuntimeCallsPass({.gpu = true}));
  passes.addPass(createLowerHostAccessesPass());
  passes.addPass(createDefineAppliedFunctionsPass({/*vectorBytes=*/0}));
  passes.addPass(createUseExactIntrinsicsPass());
  passes.addPass(createOutlineLaunchesPass());
  OpPassManager &device = passes.nest<gpu::GPUModuleOp>();
  // Control flow stays structured through this conversion, which merges blocks that look alike,
  // even if they hold different barriers.
  ConvertGpuOpsToNVVMOpsOptions conversion;
  conversion.useBarePtrCallConv = true;
  device.addPass(createConvertGpuOpsToNVVMOps(conversion));
  device.addPass(createSCFToControlFlowPass());
  device.addPass(createConvertToLLVMPass());
  device.addPass(createReconcileUnrealizedCastsPass());
  device.addPass(createLocateConstantsPass());
  if (target.withLineTables)
    passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());

  const Chip chip = newestChipFor(target.gpu.capability).value();
  GpuNVVMAttachTargetOptions machine;
  machine.chip = "sm_" + std::to_string(chip.capability);
  machine.features = "+ptx" + std::to_string(chip.ptxVersion);
  passes.addPass(createGpuNVVMAttachTarget(machine));
  passes.addPass(createEmbedPtxPass({target.gpu.toolkit}));
}

static void emitPlainLoops(OpPassManager &passes, const Target &target) {
  passes.addNestedPass<func::FuncOp>(nd::createStripDerivativesPass());
  lowerToLinalg(passes);
  passes.addPass(createExpandOrderedOpsPass());
  passes.addPass(createExpandExtentsPass());
  passes.addPass(createExpandHalfFloatsPass());
  expandMath(passes);
  callMath(passes, target);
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
  passes.addPass(createLocateConstantsPass());
}

static void convertToLLVM(OpPassManager &passes, const Target &target) {
  passes.addPass(createLowerRuntimeCallsPass());
  passes.addPass(createOutlineTasksPass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createLowerRaisesPass());
  passes.addPass(createAddEntryPointPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  if (target.withLineTables)
    passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
}

static void pollAndConvertToLLVM(OpPassManager &passes, const Target &target) {
  passes.addPass(createPollInLoopsPass());
  convertToLLVM(passes, target);
}

ArrayRef<PipelineStage> stagesOf(Pipeline pipeline) {
  static constexpr auto kCpu = std::to_array<PipelineStage>({{"ndarray", simplify},
                                                             {"linalg", fuse<Pipeline::Cpu>},
                                                             {"buffers", planMemory<Pipeline::Cpu>},
                                                             {"schedule", scheduleForCpu},
                                                             {"loops", emitLoops},
                                                             {"llvm", pollAndConvertToLLVM}});
  static constexpr auto kEager = std::to_array<PipelineStage>({{"buffers", makeStridedKernel},
                                                               {"schedule", scheduleForCpu},
                                                               {"loops", emitLoops},
                                                               {"llvm", convertToLLVM}});
  static constexpr auto kPlain =
      std::to_array<PipelineStage>({{"loops", emitPlainLoops}, {"llvm", convertToLLVM}});
  static constexpr auto kGpu = std::to_array<PipelineStage>({{"ndarray", simplify},
                                                             {"linalg", fuse<Pipeline::Gpu>},
                                                             {"buffers", planMemory<Pipeline::Gpu>},
                                                             {"schedule", scheduleForGpu},
                                                             {"loops", emitLaunches},
                                                             {"ptx", compileToPtx},
                                                             {"llvm", convertToLLVM}});
  static constexpr auto kGpuEager = std::to_array<PipelineStage>({{"buffers", makeStridedKernel},
                                                                  {"schedule", scheduleForGpu},
                                                                  {"loops", emitLaunches},
                                                                  {"ptx", compileToPtx},
                                                                  {"llvm", convertToLLVM}});
  static constexpr auto kStandalone =
      std::to_array<PipelineStage>({{"ndarray", simplify},
                                    {"linalg", fuse<Pipeline::Standalone>},
                                    {"buffers", planMemory<Pipeline::Standalone>},
                                    {"schedule", scheduleForOneThread},
                                    {"loops", emitStandaloneLoops},
                                    {"llvm", convertToLLVM}});
  static constexpr auto kAll =
      std::to_array<ArrayRef<PipelineStage>>({kCpu, kEager, kGpu, kGpuEager, kStandalone, kPlain});
  return kAll[llvm::to_underlying(pipeline)];
}

StringRef ptxOf(ModuleOp module) {
  return cast<StringAttr>(module.lookupSymbol<LLVM::GlobalOp>(abi::kPtxName).getValueAttr())
      .getValue()
      .drop_back();
}

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<std::string> until{*this, "until", llvm::cl::desc("The last stage to run"),
                            llvm::cl::init("llvm")};
  Option<int64_t> vectorBytes{*this, "vector-bytes",
                              llvm::cl::desc("The size of a vector register"),
                              llvm::cl::init(ScheduleKernelsPassOptions().vectorBytes)};
  Option<int64_t> cacheBytes{*this, "cache-bytes", llvm::cl::desc("The size of a core's L2 cache"),
                             llvm::cl::init(ScheduleKernelsPassOptions().cacheBytes)};
  Option<int64_t> threads{*this, "threads",
                          llvm::cl::desc("The most threads to divide a matrix product among"),
                          llvm::cl::init(ScheduleKernelsPassOptions().threads)};
  Option<int> capability{*this, "capability",
                         llvm::cl::desc("The GPU's compute capability, as in sm_80"),
                         llvm::cl::init(GpuTarget().capability)};
  Option<bool> aarch64{*this, "aarch64", llvm::cl::desc("Whether the CPU is an AArch64")};
  Option<std::string> toolkit{*this, "toolkit",
                              llvm::cl::desc("The folder of the CUDA toolkit, for libdevice")};
};
} // namespace

static void registerPipeline(Pipeline pipeline, StringRef name, StringRef description) {
  const auto build = [=](OpPassManager &passes, StringRef text,
                         function_ref<LogicalResult(const Twine &)> fail) {
    PipelineOptions options;
    if (failed(options.parseFromString(text)))
      return failure();
    if (!newestChipFor(options.capability))
      return fail("the capability must be at least " + Twine(kChips.front().capability));
    for (const PipelineStage &stage : stagesOf(pipeline)) {
      stage.addPasses(passes, {{options.vectorBytes, options.cacheBytes, options.threads},
                               {options.capability, options.toolkit},
                               options.aarch64});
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
  registerPipeline(Pipeline::Gpu, "tnp-gpu",
                   "Compiles a function to PTX, and the host code that launches it");
  registerPipeline(Pipeline::GpuEager, "tnp-gpu-eager",
                   "Compiles one GPU kernel for any extents and strides");
  registerPipeline(Pipeline::Standalone, "tnp-standalone",
                   "Compiles a function for one thread, and its arena alone");
  registerPipeline(Pipeline::Plain, "tnp-plain",
                   "Compiles a function to plain loops, as an oracle");

  registerTransformsPasses();
  bufferization::registerBufferizationPasses();
  for (auto create : std::initializer_list<std::unique_ptr<Pass> (*)()>{
           createConvertGpuOpsToNVVMOps, createGpuNVVMAttachTarget, createConvertLinalgToLoopsPass,
           createConvertToLLVMPass, createLowerAffinePass, createReconcileUnrealizedCastsPass,
           createSCFToControlFlowPass, func::createDuplicateFunctionEliminationPass,
           memref::createExpandStridedMetadataPass, LLVM::createDIScopeForLLVMFuncOpPass})
    registerPass(create);
}

} // namespace tnp::codegen
