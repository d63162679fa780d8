// Splits the check of a row of positions into a cheap test, and a search that runs if that fails.
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Core/Extents.h"
#include "NDArray/IR/Control.h"
#include "NDArray/IR/Types.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_DEFERCHECKSPASS
#include "Codegen/Passes.h.inc"

/// Enough for a slice, a conversion and some arithmetic. Each is compiled twice.
constexpr size_t kMaxRepeatedOps = 8;

/// Gathers and scatters clamp their starts, so no op is unsafe without a check of positions.
static bool checksRowOfPositions(nd::CheckOp check) {
  return nd::isInLoop(check) && core::isComputed(nd::specOf(check.getInput()).shape) &&
         static_cast<abi::ErrorKind>(check.getError()) == abi::ErrorKind::Index;
}

/// The first op after `check` that could show that it has not run: in an error, or in a write.
static Operation *deadlineOf(nd::CheckOp check) {
  Operation *op = check->getNextNode();
  while (isa<nd::PrimitiveOp>(op) && !isa<nd::ScatterOp, nd::SolveOp>(op))
    op = op->getNextNode();
  return op;
}

/// Gives `check` its own copies of the ops that make its positions. A branch that used the
/// originals would force them into memory.
static void repeatProducers(nd::CheckOp check, Block *home) {
  SetVector<Operation *> found;
  const auto collect = [&](Operation *user) {
    for (const Value operand : user->getOperands())
      if (Operation *op = operand.getDefiningOp();
          isa_and_present<nd::PrimitiveOp>(op) && op->getBlock() == home &&
          !op->hasTrait<nd::NonLocal>() && !isa<nd::ScatterOp>(op) &&
          core::isComputed(nd::specOf(operand).shape) && found.size() < kMaxRepeatedOps)
        found.insert(op);
  };
  collect(check);
  // The list grows as it is read.
  for (size_t next = 0; next < found.size();)
    collect(found[next++]);

  auto producers = found.takeVector();
  llvm::sort(producers, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  OpBuilder b(check);
  IRMapping copies;
  for (Operation *op : producers)
    b.clone(*op, copies);
  check->setOperand(0, copies.lookupOrDefault(Value(check.getInput())));
}

static void defer(nd::CheckOp check) {
  ImplicitLocOpBuilder b(check.getLoc(), deadlineOf(check));
  const nd::Tensor positions(b, check.getInput());
  const Extent lowest = check.getLowest(), places = check.getHighest() - lowest + 1;
  // As an unsigned number a negative distance is huge, so one maximum covers both ends.
  const nd::Tensor distances =
      (positions - positions.filledWithExtent(lowest)).apply(core::Bitcast{uint64});
  const nd::Tensor furthest =
      distances.apply(core::Reduce{core::Combiner::Max, core::range(0, positions.rank()), uint64});
  const nd::Tensor limit = nd::extentValue(b, places).apply(core::Bitcast{uint64});
  const nd::Tensor mayFail = furthest.apply(core::Compare{core::Comparison::Ge}, limit);

  Block *home = check->getBlock();
  nd::createControl(b, core::Control::Kind::Cond, 0, {mayFail},
                    [&](unsigned region, const nd::Tensors &) {
                      if (region == 0)
                        repeatProducers(cast<nd::CheckOp>(b.clone(*check)), home);
                      return nd::Tensors();
                    });
  check.erase();
}

namespace {

struct DeferChecksPass : impl::DeferChecksPassBase<DeferChecksPass> {
  void runOnOperation() override {
    SmallVector<nd::CheckOp> checks;
    getOperation().walk([&](nd::CheckOp check) {
      if (checksRowOfPositions(check))
        checks.push_back(check);
    });
    // From the last, so that an earlier check can follow a later one as far as that has gone.
    llvm::for_each(llvm::reverse(checks), defer);
  }
};

} // namespace
} // namespace tnp::codegen
