// Stack space for tasks, and calls of the runtime.
#include "Codegen/CPU/Tasks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {

Value allocateInTask(ImplicitLocOpBuilder &builder, Type type, int64_t count) {
  Block *entry = builder.getInsertionBlock();
  while (!isa<scf::ForallOp, func::FuncOp>(entry->getParentOp()))
    entry = entry->getParentOp()->getBlock();
  auto b = ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), entry);
  return LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(), type,
                                arith::ConstantIntOp::create(b, count, 64));
}

ValueRange callRuntime(ImplicitLocOpBuilder &builder, StringRef name, TypeRange results,
                       ValueRange arguments) {
  auto module = builder.getInsertionBlock()->getParentOp()->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name)) {
    auto b = ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
    func::FuncOp::create(b, name, b.getFunctionType(arguments, results)).setPrivate();
  }
  return func::CallOp::create(builder, name, results, arguments).getResults();
}

} // namespace tnp::codegen
