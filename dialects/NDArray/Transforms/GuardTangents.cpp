// Keeps a tangent that is zero by construction from meeting an infinite slope behind control flow.
#include "Core/Assert.h"
#include "NDArray/Transforms/Dependence.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Guards.h"
#include "NDArray/Transforms/Passes.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_GUARDTANGENTSPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// The operands of a linear op that are terms of its result, and not factors or indices.
SmallVector<Value> termsOf(Operation *op, const ValueSet &linear) {
  return llvm::filter_to_vector(ValueRange(op->getOperands()), [&](Value operand) {
    return hasTrait<Product>(op) ? linear.contains(operand)
                                 : core::isInexact(specOf(operand).dtype);
  });
}

/// The linear values that may be absent: a branch or a loop may pass a constant zero on as them, or
/// they are made of such values alone.
ValueSet findOptional(const ValueSet &linear) {
  ValueSet optional;
  SmallVector<Value> pending;
  const auto mark = [&](Value value) {
    if (optional.insert(value).second)
      pending.push_back(value);
  };
  for (const Value value : linear)
    if (llvm::any_of(predecessorsOf(value), isZero))
      mark(value);
  const auto mayBeAbsent = [&](Value term) { return optional.contains(term) || isZero(term); };
  while (!pending.empty())
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      llvm::for_each(successorsOf(use), mark);
      Operation *op = use.getOwner();
      if (isa<LinearOp, StopGradientOp>(op) && isPure(op) && linear.contains(op->getResult(0)) &&
          llvm::all_of(termsOf(op, linear), mayBeAbsent))
        mark(op->getResult(0));
    }
  return optional;
}

/// The products of optional values whose slope can be infinite at a finite constant. A slope that
/// is a polynomial in the carries cannot, so most stencils get no flag, which would keep their loop
/// from becoming a sweep.
DenseSet<Operation *> findSingular(const ValueSet &linear, const ValueSet &optional) {
  // The known values that travel beside an optional one, and so may be its constant.
  DenseSet<Operation *> controls;
  SmallVector<Value> seeds;
  for (const Value value : optional)
    if (Operation *op = ownerOf(value); isa<ControlOp>(op) && controls.insert(op).second) {
      const auto known = positionsOf(op->getResults(), linear, false);
      seeds.append(pick(op->getResults(), known));
      if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
        seeds.append(pick(loop.getRegionIterArgs(), known));
    }
  const ValueSet varying = dependents(seeds, Flow::Tangents);
  const auto dividesByVarying = [&](Operation *op) {
    return isa<DivideOp, SolveOp>(op) &&
           varying.contains(op->getOperand(isa<DivideOp>(op) ? 1 : 0));
  };

  seeds.clear();
  for (const Value value : varying)
    if (Operation *op = ownerOf(value);
        !isa<RegionBranchOpInterface>(op) && (!isa<LinearOp>(op) || dividesByVarying(op)))
      seeds.push_back(value);
  const ValueSet unbounded = dependents(seeds, Flow::Tangents);
  const auto isUnboundedSlope = [&](Value operand) {
    return unbounded.contains(operand) && !linear.contains(operand);
  };

  DenseSet<Operation *> singular;
  for (const Value value : optional)
    if (Operation *op = value.getDefiningOp();
        hasTrait<Product>(op) &&
        (dividesByVarying(op) || llvm::any_of(op->getOperands(), isUnboundedSlope)))
      singular.insert(op);
  return singular;
}

/// Gives each optional value a flag: one bool that says whether it is present.
class Guarder {
public:
  explicit Guarder(func::FuncOp function)
      : linear(dependents(linearArguments(function), Flow::Tangents)),
        optional(findOptional(linear)), singular(findSingular(linear, optional)) {}

  bool isNeeded() const { return !singular.empty(); }

  void guardOps(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block.without_terminator()))
      if (isa<RegionBranchOpInterface>(op))
        passFlagsThrough(cast<ControlOp>(op));
      else if (isa<PrimitiveOp>(op) && op.getNumResults() == 1 &&
               optional.contains(op.getResult(0)))
        guard(&op);
  }

private:
  Tensor flagOf(ImplicitLocOpBuilder &b, Value value) const {
    const Value flag = flags.lookup(value);
    TNP_ASSERT(flag || !optional.contains(value), "a value gets its flag before it is used");
    return flag ? Tensor(b, flag) : constant(b, !isZero(value), {{}, bool_});
  }

  void guard(Operation *op) {
    ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
    b.setInsertionPointAfter(op);
    Tensor flag;
    for (const Value term : termsOf(op, linear))
      if (!isZero(term))
        flag = flag ? flag.apply(core::Opcode::BitwiseOr, flagOf(b, term)) : flagOf(b, term);
    Value result = op->getResult(0);
    flags[result] = flag.value();
    // Any other op makes zeros of zeros by itself.
    if (!singular.contains(op))
      return;
    const Tensor product(b, result);
    const Value safe = guarded(product, flag).value();
    replace(result, safe, safe.getDefiningOp());
  }

  /// The flags of its optional results become further results, and in a loop further carries.
  void passFlagsThrough(ControlOp op) {
    const SmallVector<unsigned> positions = positionsOf(op->getResults(), optional);
    const unsigned count = op->getNumResults();
    ImplicitLocOpBuilder b(op.getLoc(), op);
    const Type type = typeOf(b.getContext(), Spec{{}, bool_});
    OperationState state(op.getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                         op->getAttrs());
    for (auto [number, position] : llvm::enumerate(positions)) {
      state.addTypes(type);
      if (!op.isLoop())
        continue;
      state.addOperands(flagOf(b, op->getOperand(position)).value());
      const Value flag = bodyOf(op).insertArgument(count + number, type, op.getLoc());
      flags[bodyOf(op).getArgument(position)] = flag;
    }
    for (Region &region : op->getRegions()) {
      guardOps(region.front());
      Operation *yield = region.front().getTerminator();
      ImplicitLocOpBuilder atEnd(op.getLoc(), yield);
      for (const unsigned position : positions)
        yield->insertOperands(yield->getNumOperands(),
                              flagOf(atEnd, yield->getOperand(position)).value());
      state.addRegion()->takeBody(region);
    }
    Operation *wider = b.OpBuilder::create(state);
    for (auto [number, position] : llvm::enumerate(positions))
      flags[op->getResult(position)] = wider->getResult(count + number);
    for (const unsigned position : llvm::seq(count))
      replace(op->getResult(position), wider->getResult(position));
    op.erase();
  }

  /// `replacement` inherits all that is known of `old`, whose address a new value may get.
  void replace(Value old, Value replacement, Operation *except = nullptr) {
    old.replaceAllUsesExcept(replacement, except);
    for (ValueSet *set : {&linear, &optional})
      if (set->erase(old))
        set->insert(replacement);
    if (const Value flag = flags.lookup(old); flags.erase(old))
      flags[replacement] = flag;
  }

  ValueSet linear, optional;
  const DenseSet<Operation *> singular;
  DenseMap<Value, Value> flags;
};

struct GuardTangentsPass : impl::GuardTangentsPassBase<GuardTangentsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyTransformable(function)))
      return signalPassFailure();
    if (Guarder guarder(function); guarder.isNeeded())
      guarder.guardOps(function.front());
  }
};

} // namespace
} // namespace tnp::nd
