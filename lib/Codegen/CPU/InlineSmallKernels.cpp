// Copies the kernels that have no loop into the loops that call them.
#include "Codegen/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_INLINESMALLKERNELSPASS
#include "Codegen/Passes.h.inc"

static bool isStraight(func::FuncOp function) {
  return function && function.isPrivate() && function.getBody().hasOneBlock() &&
         function.getNumResults() == 0 &&
         llvm::none_of(function.front(), [](Operation &op) { return op.getNumRegions() > 0; });
}

namespace {

struct InlineSmallKernelsPass : impl::InlineSmallKernelsPassBase<InlineSmallKernelsPass> {
  void runOnOperation() override {
    const SymbolTable symbols(getOperation());
    DenseSet<Operation *> inlined, called;
    getOperation().walk([&](func::CallOp call) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (!call->getParentOfType<LoopLikeOpInterface>() || !isStraight(callee)) {
        called.insert(callee);
        return;
      }
      OpBuilder b(call);
      IRMapping mapping;
      mapping.map(callee.getArguments(), call.getOperands());
      for (Operation &op : callee.front().without_terminator())
        b.clone(op, mapping);
      inlined.insert(callee);
      call.erase();
    });
    for (Operation *callee : inlined)
      if (!called.contains(callee))
        callee->erase();
  }
};

} // namespace
} // namespace tnp::codegen
