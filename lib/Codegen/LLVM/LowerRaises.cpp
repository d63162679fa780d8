// Turns each `runtime.raise` into a branch to a block that fills the `abi::Failure` and returns.
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "NDArray/IR/Locations.h"
#include "RuntimeCalls/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_LOWERRAISESPASS
#include "Codegen/Passes.h.inc"

static void lower(rt::RaiseOp raise, Value failure, size_t number) {
  ImplicitLocOpBuilder b(raise.getLoc(), raise);
  Block *before = raise->getBlock(), *after = before->splitBlock(raise);
  // The exit goes last in the function, out of the way of the code that runs.
  Block *exit = b.createBlock(before->getParent(), before->getParent()->end());
  // The string is external, since the back end may compile it in another partition than its user.
  const Value message =
      LLVM::createGlobalString(b.getLoc(), b, ("message" + Twine(number)).str(),
                               raise.getMessage().str() + '\0', LLVM::Linkage::External);
  const Value error = arith::ConstantIntOp::create(b, llvm::to_underlying(raise.getError()), 64);
  const Value position = arith::ConstantIntOp::create(b, nd::failurePositionOf(raise.getLoc()), 64);
  static_assert(offsetof(abi::Failure, shown) == 5 * sizeof(int64_t), "each field is a word");
  SmallVector<Value> fields{message, error, raise.getElement(), position};
  // The caller's `Failure` starts with none to show.
  if (const ValueRange shown = raise.getShown(); !shown.empty()) {
    fields.push_back(arith::ConstantIntOp::create(b, std::ssize(shown), 64));
    llvm::append_range(fields, shown);
  }
  for (auto [word, field] : llvm::enumerate(fields)) {
    const LLVM::GEPArg offset = static_cast<int32_t>(word);
    LLVM::StoreOp::create(
        b, field,
        LLVM::GEPOp::create(b, failure.getType(), b.getI64Type(), failure, ArrayRef(offset)));
  }
  func::ReturnOp::create(b);
  b.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(b, raise.getCondition(), exit, after);
  raise.erase();
}

namespace {

struct LowerRaisesPass : impl::LowerRaisesPassBase<LowerRaisesPass> {
  void runOnOperation() override {
    SmallVector<rt::RaiseOp> raises;
    getOperation().walk([&](rt::RaiseOp raise) { raises.push_back(raise); });
    Value failure;
    // From the last to the first, so that each op is moved to a new block once.
    for (auto [number, raise] : llvm::enumerate(llvm::reverse(raises))) {
      auto main = dyn_cast<func::FuncOp>(raise->getParentOp());
      if (!main || main.getName() != "main" || main.getNumResults() > 0) {
        raise.emitOpError("must be directly in a @main that returns nothing");
        return signalPassFailure();
      }
      if (!failure) {
        (void)main.insertArgument(main.getNumArguments(), LLVM::LLVMPointerType::get(&getContext()),
                                  {}, main.getLoc());
        failure = main.getArguments().back();
      }
      lower(raise, failure, number);
    }
  }
};

} // namespace
} // namespace tnp::codegen
