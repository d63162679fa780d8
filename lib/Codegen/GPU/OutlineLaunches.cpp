// Makes each launch a kernel of one `gpu.module`, and a call of the runtime.
#include "Codegen/GPU/GpuBuilder.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/GpuAbi.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_OUTLINELAUNCHESPASS
#include "Codegen/Passes.h.inc"

/// Left to itself, the driver's assembler would spill to make room for more blocks than this.
constexpr int32_t kLeastResidentBlocks = 2;

/// What it takes as a word: an address, or an integer's bits.
static Int wordOf(GpuBuilder &b, Value value) {
  if (isa<MemRefType>(value.getType()))
    value = pointerOf(b, value);
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    return b.addressOf(value);
  return {b, getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getI64Type(), value)};
}

static LogicalResult outline(gpu::LaunchOp launch, int64_t number, SymbolTable &kernels,
                             std::string &names) {
  (void)sinkOperationsIntoLaunchOp(launch, [](Operation *op) {
    return isa<arith::ConstantOp, memref::ViewOp, memref::ReinterpretCastOp>(op);
  });
  SmallVector<Value> operands;
  const std::string name =
      (launch->getParentOfType<func::FuncOp>().getName() + "_" + Twine(number)).str();
  gpu::GPUFuncOp kernel = outlineKernelFunc(launch, name, operands);
  names += kernels.insert(kernel).str() + ' ';
  if (!llvm::all_of(operands, [](Value value) {
        return value.getType().isIntOrIndex() ||
               isa<MemRefType, LLVM::LLVMPointerType>(value.getType());
      }))
    return launch.emitOpError("may capture only buffers, pointers and integers");

  GpuBuilder b(launch);
  kernel->setAttr("nvvm.minctasm", b.getI32IntegerAttr(kLeastResidentBlocks));
  const Value shared = launch.getDynamicSharedMemorySize();
  SmallVector<Value> arguments;
  for (const Int word : {Int(number), wordOf(b, launch.getGridSizeX()),
                         wordOf(b, launch.getBlockSizeX()), shared ? wordOf(b, shared) : 0})
    arguments.push_back(word.materialize(b));
  arguments.push_back(
      b.pack(llvm::map_to_vector(operands, [&](Value value) { return wordOf(b, value); })));
  arguments.push_back(Int(std::ssize(operands)).materialize(b));
  callRuntime(b, abi::kLaunchName, {}, arguments);
  launch.erase();
  return success();
}

namespace {

struct OutlineLaunchesPass : impl::OutlineLaunchesPassBase<OutlineLaunchesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<gpu::LaunchOp> launches;
    module.walk([&](gpu::LaunchOp launch) { launches.push_back(launch); });
    auto b = ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    auto device = gpu::GPUModuleOp::create(b, "kernels");
    for (func::FuncOp function : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (function.getName().starts_with(abi::kApplyPrefix))
        function->moveBefore(device.getBody(), device.getBody()->end());
    for (gpu::LaunchOp launch : launches)
      launch.walk([&](LLVM::AddressOfOp use) {
        if (auto table = module.lookupSymbol<LLVM::GlobalOp>(use.getGlobalName());
            table && isa<ElementsAttr>(table.getValueOrNull()))
          table->moveBefore(device.getBody(), device.getBody()->end());
      });
    SymbolTable kernels(device);
    std::string names;
    for (auto [number, launch] : llvm::enumerate(launches))
      if (failed(outline(launch, static_cast<int64_t>(number), kernels, names)))
        return signalPassFailure();
    defineString(b, abi::kKernelListName, names);
  }
};

} // namespace

} // namespace tnp::codegen
