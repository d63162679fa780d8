// Moves each op that fuses with nothing into a kernel of its own.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Ordered/Ordered.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_OUTLINEORDEREDOPSPASS
#include "Codegen/Passes.h.inc"

namespace {

struct OutlineOrderedOpsPass : impl::OutlineOrderedOpsPassBase<OutlineOrderedOpsPass> {
  using OutlineOrderedOpsPassBase::OutlineOrderedOpsPassBase;

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<ordered::FourierPassOp>(op) || (sorts && isa<ordered::SortOp>(op)))
        ops.push_back(op);
    });
    SymbolTable symbols(getOperation());
    for (auto [number, op] : llvm::enumerate(ops)) {
      func::FuncOp kernel =
          createKernel(symbols, op->getLoc(), op->getName().stripDialect() + Twine(number));
      ImplicitLocOpBuilder b(op->getLoc(), op);
      kernel.setFunctionType(b.getFunctionType(op->getOperandTypes(), op->getResultTypes()));
      op->replaceAllUsesWith(func::CallOp::create(b, kernel, op->getOperands()));
      b.setInsertionPointToEnd(kernel.addEntryBlock());
      op->moveBefore(func::ReturnOp::create(b, op->getResults()));
      op->setOperands(kernel.getArguments());
    }
  }
};

} // namespace

} // namespace tnp::codegen
