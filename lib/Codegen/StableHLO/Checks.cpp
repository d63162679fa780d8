// StableHLO cannot raise, so a check that fails fills the function's results with a sentinel.
// A flag collects the failures, and passes through each loop and branch that holds a check.
#include "Codegen/StableHLO/Translations.h"

#include "Core/Text.h"

#include <limits>

using namespace mlir;

namespace tnp::hlo {

static bool holdsCheck(Operation *op) {
  return op->walk([](nd::CheckOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

static Tensor fails(ImplicitLocOpBuilder &b, nd::CheckOp check) {
  const Tensor input(b, check.getInput());
  const Tensor x = input.reshape(input.shape().product());
  const Tensor below = x < x.filledWithExtent(check.getLowest());
  const Tensor above = x.filledWithExtent(check.getHighest()) < x;
  return combine(core::Combiner::Max, below, above)
      .apply(core::Reduce{core::Combiner::Max, {0}, bool_});
}

static Value collectFailures(Block &block, Value hasFailed);

/// Gives a `cond`, a `for` or a `while` the flag as a last result, which a loop also carries.
static Value passThrough(ImplicitLocOpBuilder &b, Operation *op, Value hasFailed) {
  const bool isLoop = !isa<nd::CondOp>(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                       op->getAttrDictionary().getValue());
  state.addTypes(hasFailed.getType());
  if (isLoop)
    state.addOperands(hasFailed);
  for (Region &region : op->getRegions()) {
    Block &body = region.front();
    const Value onEntry =
        isLoop ? body.insertArgument(op->getNumOperands(), hasFailed.getType(), op->getLoc())
               : hasFailed;
    Operation *yield = body.getTerminator();
    yield->insertOperands(yield->getNumOperands(), collectFailures(body, onEntry));
    state.addRegion()->takeBody(region);
  }
  const ResultRange results = b.OpBuilder::create(state)->getResults();
  op->replaceAllUsesWith(results.drop_back());
  return results.back();
}

/// Removes the checks of `block`, and gives the flag at its end.
static Value collectFailures(Block &block, Value hasFailed) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!holdsCheck(&op))
      continue;
    ImplicitLocOpBuilder b(op.getLoc(), &op);
    if (auto check = dyn_cast<nd::CheckOp>(op))
      hasFailed = combine(core::Combiner::Max, {b, hasFailed}, fails(b, check)).value();
    else
      hasFailed = passThrough(b, &op, hasFailed);
    op.erase();
  }
  return hasFailed;
}

/// NaN, or the integer that is farthest from zero.
static Scalar sentinelOf(DType dtype) {
  if (core::isInexact(dtype))
    return std::numeric_limits<double>::quiet_NaN();
  return core::kindOf(dtype) == core::Kind::Signed ? core::lowest(dtype) : core::highest(dtype);
}

void showFailuresInResults(func::FuncOp function) {
  const auto hasSentinel = [](Value x) { return nd::specOf(x).dtype != bool_; };
  Block &body = function.front();
  Operation *end = body.getTerminator();
  if (!holdsCheck(function))
    return;
  if (end->getNumOperands() > 0 && llvm::none_of(end->getOperands(), hasSentinel))
    core::fail<Error>("StableHLO cannot raise, so a function that can fail needs a result that can "
                      "show that, but has only bools; return a number too, or index with "
                      "mode=\"clip\"");
  auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &body);
  const Tensor hasFailed(b, collectFailures(body, nd::constant(b, false, {{}, bool_}).value()));
  b.setInsertionPoint(end);
  for (OpOperand &operand : end->getOpOperands()) {
    if (!hasSentinel(operand.get()))
      continue;
    const Tensor result(b, operand.get());
    const Tensor everywhere = hasFailed.repeatAlong(core::range(0, result.rank()), result.shape());
    operand.set(select(everywhere, result.filledWith(sentinelOf(result.dtype())), result).value());
  }
}

} // namespace tnp::hlo
