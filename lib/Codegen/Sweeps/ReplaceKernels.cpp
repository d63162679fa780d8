// Checks the kernels of a module, and clears away what their emitters have read.
#include "Codegen/Sweeps/ReplaceKernels.h"

#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Sweeps/Stage.h"

using namespace mlir;

namespace tnp::codegen {

/// A sweep is verified as it is emitted.
static LogicalResult verifyBody(func::FuncOp kernel) {
  Operation *op = soleOpOf(kernel);
  if (!op)
    return kernel->hasAttr(kSweepAttribute) ? success() : verifyKernel(kernel);
  const auto results = resultsOf(kernel);
  if (kernel.getNumArguments() != 2 || !isArgument(op->getOperand(0)) || results.size() != 1 ||
      results[0] != std::pair(Value(op->getResult(0)), 1U))
    return op->emitOpError("must go from the kernel's first buffer to its second and last");
  return success();
}

LogicalResult replaceKernels(ModuleOp module,
                             function_ref<LogicalResult(func::FuncOp, SymbolTable &)> emit) {
  if (failed(verifyStages(module)))
    return failure();
  const auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  SymbolTable symbols(module);
  for (func::FuncOp kernel : llvm::make_filter_range(functions, isKernel)) {
    if (failed(verifyOnBuffers(kernel)) || failed(verifyBody(kernel)))
      return failure();
    const auto original =
        llvm::to_vector(llvm::make_pointer_range(kernel.front().without_terminator()));
    if (failed(emit(kernel, symbols)))
      return failure();
    for (Operation *op : llvm::reverse(original))
      op->erase();
    kernel->removeAttr(kKernelAttribute);
    kernel->removeAttr(kSweepAttribute);
  }
  for (func::FuncOp function : functions)
    if (function->hasAttr(kStageAttribute))
      function.erase();
  return success();
}

} // namespace tnp::codegen
