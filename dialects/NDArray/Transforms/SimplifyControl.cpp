// Removes the control flow that is decided, and the carries and results that nothing needs.
#include "Core/Assert.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/Dependence.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/SimplifyScopes.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_SIMPLIFYCONTROLPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

void forwardKnownResults(ControlOp op) {
  if (BoolAttr taken; isa<CondOp>(op) && matchPattern(op->getOperand(0), m_Constant(&taken)))
    return inlineRegion(op, taken.getValue() ? 0 : 1);
  if (isa<ForOp>(op) && numberOf(op) == 0) {
    op->replaceAllUsesWith(op->getOperands());
    return op->erase();
  }
  for (auto [position, result] : llvm::enumerate(op->getResults())) {
    // A result that is just a value from above does not need the op.
    if (isa<CondOp>(op) && yieldedBy(bodyOf(op, 0))[position] == yieldedBy(bodyOf(op, 1))[position])
      result.replaceAllUsesWith(yieldedBy(bodyOf(op))[position]);
    if (isa<CheckpointOp>(op) && yieldedBy(bodyOf(op))[position].getParentBlock() != &bodyOf(op))
      result.replaceAllUsesWith(yieldedBy(bodyOf(op))[position]);
    if (!op.isLoop())
      continue;
    Value carry = bodyOf(op).getArgument(position), initial = op->getOperand(position);
    // A carry that is yielded as it came, or as it began, never changes.
    if (llvm::is_contained({carry, initial}, yieldedBy(bodyOf(op))[position])) {
      carry.replaceAllUsesWith(initial);
      result.replaceAllUsesWith(initial);
    }
  }
}

/// Loop-invariant code motion leaves branches alone, but a view costs nothing to take in
/// vain. Its transpose writes a whole array, which then happens once and not on each iteration.
void hoistView(Operation *op) {
  if (!hasTrait<View>(op))
    return;
  Block *definingBlock = op->getOperand(0).getParentBlock();
  Operation *outermostLoop = nullptr;
  // A checkpoint and a function with a rule are transformed as a whole, so nothing leaves them.
  for (Operation *inner = op; inner->getBlock() != definingBlock &&
                              isa<CondOp, LoopLikeOpInterface>(inner->getParentOp());) {
    inner = inner->getParentOp();
    if (isa<LoopLikeOpInterface>(inner))
      outermostLoop = inner;
  }
  if (outermostLoop && !hasComputedSymbol(op))
    op->moveBefore(outermostLoop);
}

/// What the results and the effects need. A carry that only feeds itself is not among that.
class Liveness {
public:
  explicit Liveness(func::FuncOp function) {
    function.walk([&](Operation *op) {
      if (hasEffect<MemoryEffects::Write>(op) || isa<func::ReturnOp>(op))
        keep(op);
    });
    while (!pending.empty())
      follow(pending.pop_back_val());
  }

  DenseSet<Operation *> ops;
  ValueSet values;

private:
  void need(ValueRange needed) {
    for (Value value : needed)
      if (values.insert(value).second)
        pending.push_back(value);
  }

  void keep(Operation *op) {
    if (isa<func::FuncOp>(op) || !ops.insert(op).second)
      return;
    keep(op->getParentOp());
    // A carry is needed only if something reads it, but a `while` always reads its first.
    if (isa<WhileOp>(op))
      need(op->getResult(0));
    else if (!isa<ForOp>(op))
      need(op->getOperands());
    if (!isFunctionWithRule(op))
      return;
    // A function and its rule must keep their signatures.
    need(op->getResults());
    for (Region &region : op->getRegions())
      for (Block &body : region)
        need(yieldedBy(body));
  }

  void follow(Value value) {
    need(predecessorsOf(value));
    if (Operation *op = value.getDefiningOp())
      return keep(op);
    // A carry stays or goes as a whole, so one that the body reads keeps its result too.
    auto argument = cast<BlockArgument>(value);
    auto loop = dyn_cast<LoopLikeOpInterface>(ownerOf(argument));
    if (loop && argument.getArgNumber() < loop->getNumResults())
      need(loop->getResult(argument.getArgNumber()));
  }

  SmallVector<Value> pending;
};

/// Replaces `op` by one without the results at `dead`, whose users are dead too.
void dropResults(ControlOp op, const llvm::BitVector &dead) {
  TNP_ASSERT(
      !isFunctionWithRule(op) && !(isa<WhileOp>(op) && dead[0]),
      "liveness keeps all results of a function with a rule, and the condition of a `while`");
  OperationState state(op.getLoc(), op->getName(), {}, {}, op->getAttrs());
  for (Region &region : op->getRegions()) {
    region.front().getTerminator()->eraseOperands(dead);
    if (op.isLoop())
      region.front().eraseArguments([&](BlockArgument argument) {
        return argument.getArgNumber() < dead.size() && dead[argument.getArgNumber()];
      });
    state.addRegion()->takeBody(region);
  }
  if (op.isLoop())
    op->eraseOperands(dead);
  state.addOperands(op->getOperands());
  const auto kept = llvm::filter_to_vector(
      op->getResults(), [&](OpResult result) { return !dead[result.getResultNumber()]; });
  llvm::append_range(state.types,
                     llvm::map_range(kept, [](Value value) { return value.getType(); }));
  for (auto [old, result] : llvm::zip_equal(kept, OpBuilder(op).create(state)->getResults()))
    Value(old).replaceAllUsesWith(result);
  op->erase();
}

struct SimplifyControlPass : impl::SimplifyControlPassBase<SimplifyControlPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.walk([](ControlOp) { return WalkResult::interrupt(); }).wasInterrupted())
      return markAllAnalysesPreserved();
    if (failed(verifyTransformable(function)))
      return signalPassFailure();
    simplifyScopes(function);
    function.walk(forwardKnownResults);
    function.walk(hoistView);

    const Liveness live(function);
    SmallVector<Operation *> deadOps;
    SmallVector<std::pair<ControlOp, llvm::BitVector>> withDeadResults;
    function.walk([&](Operation *op) {
      if (!isa<PrimitiveOp, CallOp, ControlOp>(op))
        return;
      llvm::BitVector dead(op->getNumResults());
      for (const unsigned position : positionsOf(op->getResults(), live.values, false))
        dead.set(position);
      if (!live.ops.contains(op))
        deadOps.push_back(op);
      else if (dead.any() && isa<ControlOp>(op))
        withDeadResults.emplace_back(op, dead);
    });
    for (Operation *op : deadOps) {
      op->dropAllUses();
      op->erase();
    }
    // A dead carry may be the last user of another, in any loop.
    for (auto &[op, dead] : withDeadResults)
      for (const unsigned position : dead.set_bits()) {
        op->getResult(position).dropAllUses();
        if (op.isLoop())
          bodyOf(op).getArgument(position).dropAllUses();
      }
    for (auto &[op, dead] : withDeadResults)
      dropResults(op, dead);
  }
};

} // namespace
} // namespace tnp::nd
