// Gives constants back the source locations that folding takes from them.
#include "Codegen/Passes.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_LOCATECONSTANTSPASS
#include "Codegen/Passes.h.inc"

namespace {
struct LocateConstantsPass : impl::LocateConstantsPassBase<LocateConstantsPass> {
  void runOnOperation() override {
    // It goes by the users, in the order of the text. A constant's list of uses has an order that
    // depends on its history, which a replayed dump would not share.
    getOperation()->walk<WalkOrder::PreOrder>([](Operation *user) {
      for (const Value operand : user->getOperands())
        if (Operation *constant = operand.getDefiningOp();
            constant && isa<UnknownLoc>(constant->getLoc()) &&
            constant->hasTrait<OpTrait::ConstantLike>())
          constant->setLoc(user->getLoc());
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
} // namespace tnp::codegen
