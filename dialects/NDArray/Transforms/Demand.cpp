// Carries masks backwards through the linear ops that only move or drop elements.
#include "NDArray/Transforms/Demand.h"

#include "Core/RuleOps.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Scopes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::nd {
namespace {

/// How far the analysis follows a chain of ops. Indexing takes a few, and no program needs many.
constexpr int kMaxDepth = 32;

bool isQuery(Operation *op) {
  return isa<CustomOp>(op) && llvm::is_contained({core::kDemandQuery, core::kSeparateDemandQuery},
                                                 numberOf(cast<ControlOp>(op)).value());
}

bool sumsLastAxis(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce && reduce.getCombiner() == core::Combiner::Sum &&
         llvm::is_contained(reduce.getAxes(), core::rankOf(specOf(reduce.getInput()).shape) - 1);
}

/// The ops that `targets`, or effects other than prints, need. One with regions needs all that they
/// yield.
DenseSet<Operation *> liveOps(func::FuncOp function, ValueRange targets) {
  DenseSet<Operation *> live;
  SmallVector<Operation *> pending;
  const auto keep = [&](Operation *op) {
    if (op && op != function && live.insert(op).second)
      pending.push_back(op);
  };
  const auto need = [&](ValueRange values) {
    for (Value value : values)
      keep(value.getDefiningOp());
  };
  need(targets);
  function.walk([&](CallOp op) {
    if (hasRepeatedEffect(op))
      keep(op);
  });
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    need(op->getOperands());
    keep(op->getParentOp());
    for (Region &region : op->getRegions())
      for (Block &body : region)
        keep(body.getTerminator());
  }
  return live;
}

/// Whether `value` is constant between the points where it jumps, as the slope of `maximum` is.
bool isStepFunction(Value value, int depth) {
  Operation *op = value.getDefiningOp();
  return !core::isInexact(specOf(value).dtype) ||
         (depth < kMaxDepth &&
          isa_and_present<ConstantOp, ConvertOp, CopyOp, BroadcastOp, ReshapeOp, SelectOp>(op) &&
          llvm::all_of(
              op->getOperands(),
              [&](Value operand) { return isStepFunction(operand, depth + 1); }));
}

/// Builds masks before one query. A mask is a float32 that is positive at the demanded elements, so
/// that the transposition rules apply to it. Null stands for none.
class MaskBuilder {
public:
  MaskBuilder(Operation *query, const DenseSet<Operation *> &live, ValueRange targets)
      : b(query->getLoc(), query), query(query), live(live), targets(targets) {}

  ImplicitLocOpBuilder &builder() { return b; }
  Tensor all(Value value) { return constant(b, 1, {specOf(value).shape, float32}); }

  Tensor demandOf(Value tangent, int depth = 0) {
    if (const auto found = masks.find(tangent); found != masks.end())
      return found->second;
    Tensor total = llvm::is_contained(targets, tangent) ? all(tangent) : Tensor();
    const bool skipsSums =
        depth == 0 && numberOf(cast<ControlOp>(query)) == core::kSeparateDemandQuery;
    for (OpOperand &use : tangent.getUses())
      if (live.contains(use.getOwner()) && !(skipsSums && sumsLastAxis(use.getOwner())))
        total = total + (depth < kMaxDepth ? demandThrough(use, depth + 1) : all(tangent));
    return masks[tangent] = total;
  }

private:
  /// Whether the computed symbols of `op` have their values before the query.
  bool hasSymbolsFor(Operation *op) const {
    return llvm::all_of(symbolsOf(op), [&](const core::Atom *symbol) {
      return !symbol->dependsOnComputed || mentions(query, {symbol});
    });
  }

  Tensor demandThrough(OpOperand &use, int depth) {
    Operation *op = use.getOwner();
    if (!isa<LinearOp>(op) || !hasTrait<Elementwise, DataMovement>(op) || !hasSymbolsFor(op))
      return all(use.get());
    const Tensor mask = demandOf(op->getResult(0), depth);
    if (!mask)
      return {};
    // A factor that is zero all around, as on the flat side of a `maximum`, demands nothing.
    if (isa<MultiplyOp>(op))
      if (const Value factor = op->getOperand(1 - use.getOperandNumber());
          isStepFunction(factor, 0))
        if (const Tensor known = hoist(factor, 0))
          return select(known == 0, 0, mask);
    if (!hasTrait<DataMovement>(op))
      return mask;
    // The op's transpose takes the mask back to the elements that it came from.
    Tensors operands;
    for (Value operand : op->getOperands())
      if (!operands.emplace_back(core::isInexact(specOf(operand).dtype) ? all(operand)
                                                                        : hoist(operand, 0)))
        return all(use.get());
    return cast<LinearOp>(op).transpose(Primals(operands, mask), use.getOperandNumber(), mask);
  }

  /// `value`, computed before the query; or null. CSE later merges each copy with its original.
  Tensor hoist(Value value, int depth) {
    if (hoisted.contains(value) || dominance.properlyDominates(value, query))
      return {b, hoisted.lookupOrDefault(value)};
    Operation *op = value.getDefiningOp();
    const auto isAvailable = [&](Value input) {
      return static_cast<bool>(hoist(input, depth + 1));
    };
    if (depth == kMaxDepth || !isa_and_present<PrimitiveOp, CallOp, CustomOp>(op) || isQuery(op) ||
        !isMemoryEffectFree(op) || hasFallibleCall(op) || !hasSymbolsFor(op) ||
        !llvm::all_of(op->getOperands(), isAvailable) || !llvm::all_of(capturesOf(op), isAvailable))
      return {};
    b.clone(*op, hoisted);
    return {b, hoisted.lookup(value)};
  }

  ImplicitLocOpBuilder b;
  Operation *query;
  const DenseSet<Operation *> &live;
  ValueRange targets;
  DominanceInfo dominance;
  IRMapping hoisted;
  DenseMap<Value, Tensor> masks;
};

} // namespace

void Demands::note(ArrayRef<Tensor> inputs, ArrayRef<Tensor> tangents) {
  for (auto [position, tangent] : llvm::enumerate(tangents))
    if (tangent && !inputs.empty())
      noted[{inputs[0].value(), position}].push_back(tangent.value());
}

void Demands::answerQueries(func::FuncOp function, ValueRange targets) const {
  SmallVector<Operation *> queries;
  function.walk<WalkOrder::PreOrder>([&](CustomOp op) {
    if (isQuery(op))
      queries.push_back(op);
    return WalkResult::skip();
  });
  if (queries.empty())
    return;
  const DenseSet<Operation *> live = liveOps(function, targets);
  for (Operation *query : queries) {
    MaskBuilder masks(query, live, targets);
    const Value result = query->getOperand(0);
    auto call = result.getDefiningOp<CustomOp>();
    const auto found =
        call ? noted.find({call->getOperand(0), cast<OpResult>(result).getResultNumber()})
             : noted.end();
    Tensor total;
    if (found == noted.end())
      total = masks.all(result);
    else
      for (Value tangent : found->second)
        if (tangent.getType() == result.getType())
          total = total + masks.demandOf(tangent);
    const Tensor like(masks.builder(), result);
    query->getResult(0).replaceAllUsesWith(
        (total ? total.convert(like.dtype()) : like.filledWith(0)).value());
  }
  for (Operation *query : queries)
    query->erase();
}

} // namespace tnp::nd
