// Keeps the `math` ops that a GPU has an exact instruction for away from libdevice.
#include "Codegen/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_USEEXACTINTRINSICSPASS
#include "Codegen/Passes.h.inc"

static StringRef intrinsicFor(Operation *op) {
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](math::AbsFOp) { return "llvm.fabs"; })
      .Case([](math::CeilOp) { return "llvm.ceil"; })
      .Case([](math::CopySignOp) { return "llvm.copysign"; })
      .Case([](math::FloorOp) { return "llvm.floor"; })
      .Case([](math::FmaOp) { return "llvm.fma"; })
      .Case([](math::RoundEvenOp) { return "llvm.roundeven"; })
      .Case([](math::SqrtOp) { return "llvm.sqrt"; })
      .Case([](math::TruncOp) { return "llvm.trunc"; })
      .Default(StringRef());
}

namespace {

struct UseExactIntrinsicsPass : impl::UseExactIntrinsicsPassBase<UseExactIntrinsicsPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (const StringRef name = intrinsicFor(op); !name.empty())
        IRRewriter(op).replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
            op, op->getResult(0).getType(), StringAttr::get(op->getContext(), name),
            op->getOperands());
    });
  }
};

} // namespace
} // namespace tnp::codegen
