// Frees a function from the runtime's threads, and from their workspaces.
#include "Codegen/Buffers/Storage.h"
#include "Codegen/Loops/Calls.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_MAKESTANDALONEPASS
#include "Codegen/Passes.h.inc"

/// The tasks keep their sizes, so that each sum keeps its order.
static LogicalResult runInTurn(scf::ForallOp tasks) {
  Block &entry = tasks->getParentOfType<func::FuncOp>().front();
  for (LLVM::AllocaOp variable : llvm::to_vector(tasks.getBody()->getOps<LLVM::AllocaOp>())) {
    variable->moveBefore(&entry.front());
    variable.getArraySize().getDefiningOp()->moveBefore(variable);
  }
  IRRewriter rewriter(tasks);
  return scf::forallToForLoop(rewriter, tasks);
}

/// Each private function gets the workspace as one more argument.
static LogicalResult passWorkspace(ModuleOp module, func::FuncOp declaration) {
  const SymbolTable symbols(module);
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (function.isDeclaration() || function.getName().starts_with(abi::kApplyPrefix))
      continue;
    auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
    Value workspace;
    if (function.isPrivate()) {
      (void)function.insertArgument(function.getNumArguments(), b.getType<LLVM::LLVMPointerType>(),
                                    {}, b.getLoc());
      workspace = function.getArguments().back();
    } else if (const Value buffer =
                   appendToArena(b, MemRefType::get({abi::kWorkspaceBytes}, b.getI8Type()))) {
      workspace = pointerOf(b, buffer);
    } else {
      return failure();
    }
    function.walk([&](func::CallOp call) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (callee == declaration)
        IRRewriter(call).replaceOp(call, workspace);
      else if (!callee.isDeclaration() && !callee.getName().starts_with(abi::kApplyPrefix))
        call.getOperandsMutable().append(workspace);
    });
  }
  declaration.erase();
  return success();
}

namespace {

struct MakeStandalonePass : impl::MakeStandalonePassBase<MakeStandalonePass> {
  void runOnOperation() override {
    SmallVector<scf::ForallOp> innermostFirst;
    getOperation().walk([&](scf::ForallOp tasks) { innermostFirst.push_back(tasks); });
    auto workspace = getOperation().lookupSymbol<func::FuncOp>(abi::kWorkspaceName);
    if (llvm::any_of(innermostFirst,
                     [](scf::ForallOp tasks) { return failed(runInTurn(tasks)); }) ||
        (workspace && failed(passWorkspace(getOperation(), workspace))))
      signalPassFailure();
  }
};

} // namespace

} // namespace tnp::codegen
