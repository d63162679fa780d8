// Replaces the float64 functions for which libdevice is less accurate than NumPy's tests ask.
#include "Codegen/Math/RealMath.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDINVERSEFUNCTIONSPASS
#include "Codegen/Passes.h.inc"

namespace {

struct ExpandInverseFunctionsPass
    : impl::ExpandInverseFunctionsPassBase<ExpandInverseFunctionsPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      const auto emit = TypeSwitch<Operation *, Expr (*)(Expr)>(op)
                            .Case([](math::AsinOp) { return emitAsin; })
                            .Case([](math::AsinhOp) { return emitAsinh; })
                            .Case([](math::AcoshOp) { return emitAcosh; })
                            .Case([](math::AtanhOp) { return emitAtanh; })
                            .Default(nullptr);
      if (!emit || !op->getResult(0).getType().isF64())
        return;
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      IRRewriter(op).replaceOp(op, Value(emit({builder, op->getOperand(0)})));
    });
  }
};

} // namespace

} // namespace tnp::codegen
