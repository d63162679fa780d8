// Puts each op that fuses with nothing into a kernel of its own.
#include "Codegen/Kernels/Kernel.h"
#include "Codegen/Passes.h"
#include "Kernel/Fusible.h"
#include "Kernel/Symbols.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_DISPATCHSOLEOPSPASS
#include "Codegen/Passes.h.inc"

static void wrapInDispatch(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto dispatch =
      kernel::DispatchOp::create(b, op->getResultTypes(), op->getOperands(), ValueRange(), nullptr);
  op->replaceAllUsesWith(dispatch);
  Block &body = addBody(dispatch, op->getOperandTypes());
  b.setInsertionPointToEnd(&body);
  op->moveBefore(kernel::YieldOp::create(b, op->getResults()));
  op->setOperands(body.getArguments());
  kernel::captureSymbols(dispatch);
}

namespace {

struct DispatchSoleOpsPass : impl::DispatchSoleOpsPassBase<DispatchSoleOpsPass> {
  using DispatchSoleOpsPassBase::DispatchSoleOpsPassBase;

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (kernel::fusesWithNothing(op) && (sorts || !isa<ordered::SortOp>(op)))
        ops.push_back(op);
      return isa<kernel::KernelOpInterface>(op) ? WalkResult::skip() : WalkResult::advance();
    });
    llvm::for_each(ops, wrapInDispatch);
  }
};

} // namespace

} // namespace tnp::codegen
