// Has the module's NVVM target print its PTX, which the host's object file then holds.
#include "Codegen/GPU/Negations.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/GpuAbi.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EMBEDPTXPASS
#include "Codegen/Passes.h.inc"

/// The accesses are as wide as they should be. LLVM would pad them with bytes that nobody has set.
static void keepWidthsOfAccesses() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::cl::Option *option =
        llvm::cl::getRegisteredOptions().lookup("disable-nvptx-load-store-vectorizer");
    option->addOccurrence(0, option->ArgStr, "true");
  });
}

static FailureOr<std::string> printPtx(gpu::GPUModuleOp device, StringRef toolkit) {
  const ArrayAttr targets = device.getTargetsAttr();
  if (!targets || targets.size() != 1)
    return device.emitOpError("must have one target");
  const auto functions = device.getOps<LLVM::LLVMFuncOp>();
  const auto missing = llvm::find_if(
      functions, [](LLVM::LLVMFuncOp function) { return function.getName().starts_with("__nv_"); });
  const bool needsLibdevice = missing != functions.end();
  if (needsLibdevice && toolkit.empty())
    return emitError(device.getLoc())
           << "on a GPU, " << (*missing).getName().drop_front(strlen("__nv_"))
           << " needs libdevice.10.bc from the CUDA toolkit; install that, and set CUDA_HOME to "
              "its folder";
  // Only kernels are called from outside. The others need no code of their own once they are
  // inlined.
  for (LLVM::LLVMFuncOp function : functions)
    if (!function.isExternal() && !function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
      function.setLinkage(LLVM::Linkage::Internal);
  // The conversion defines dynamic shared memory, which PTX then takes for a static byte.
  for (auto shared : device.getOps<LLVM::GlobalOp>())
    shared.setLinkage(LLVM::Linkage::External);
  keepWidthsOfAccesses();
  const gpu::TargetOptions options(toolkit, {}, {}, {}, gpu::CompilationTarget::Assembly);
  const auto ptx = cast<gpu::TargetAttrInterface>(targets[0]).serializeToObject(device, options);
  if (!ptx)
    return device.emitOpError("could not be compiled to PTX");
  return expandNegations(StringRef(ptx->data(), ptx->size()).rtrim('\0'));
}

namespace {

struct EmbedPtxPass : impl::EmbedPtxPassBase<EmbedPtxPass> {
  using EmbedPtxPassBase::EmbedPtxPassBase;

  void runOnOperation() override {
    const auto devices = llvm::to_vector(getOperation().getOps<gpu::GPUModuleOp>());
    if (devices.size() != 1) {
      getOperation().emitError("needs one gpu.module");
      return signalPassFailure();
    }
    const FailureOr<std::string> ptx = printPtx(devices[0], toolkit);
    if (failed(ptx))
      return signalPassFailure();
    ImplicitLocOpBuilder b(devices[0]->getLoc(), devices[0]);
    defineString(b, abi::kPtxName, ptx.value());
    devices[0]->erase();
  }
};

} // namespace

} // namespace tnp::codegen
