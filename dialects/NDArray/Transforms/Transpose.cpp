// Transposes linear code: runs its ops' transposes from the last to the first.
#include "Core/Assert.h"
#include "Core/RuleOps.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Rules/CallRules.h"
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Cotangents.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Guards.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Reversal.h"
#include "NDArray/Transforms/UndoLog.h"
#include "NDArray/Transforms/Unzip.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_EXPANDADJOINTSPASS
#define GEN_PASS_DEF_TRANSPOSEPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

class Transposer : public Cloner {
public:
  Transposer(ImplicitLocOpBuilder &builder, ValueSet linear)
      : Cloner(builder), linear(std::move(linear)), plans(this->linear) {}

  /// The cotangents of `wanted`, once `seeds` have got `terms`. The known ops of `block` must have
  /// been copied, or be in scope.
  Tensors pullBack(Block &block, ValueRange seeds, ArrayRef<Tensor> terms, ValueRange wanted) {
    Cotangents cotangents(b, plans);
    cotangents.add(seeds, terms);
    transposeOps(block, cotangents);
    return orZeros(cotangents.finish(wanted), wanted);
  }

  void copyKnownOps(Block &block) { copyOps(block, linear); }
  LogicalResult outcome() const { return status; }

private:
  Tensors orZeros(Tensors tensors, ValueRange like) {
    for (auto [tensor, value] : llvm::zip_equal(tensors, like))
      tensor = tensor.orZerosLike({b, value});
    return tensors;
  }

  /// The cotangents that a loop carries for the `arguments` of its body.
  Tensors asCarried(Tensors tensors, ValueRange arguments) {
    for (auto [tensor, argument] : llvm::zip_equal(tensors, arguments))
      tensor = convertIfNeeded(tensor.orZerosLike({b, argument}), plans.cotangentType(argument));
    return tensors;
  }

  void transposeOps(Block &block, Cotangents &cotangents) {
    const auto ops = llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
    for (Operation *op : llvm::reverse(ops)) {
      if (log)
        log->rewindTo(op);
      if (usesAny(op, linear, captures) || isUndone(op))
        transpose(op, cotangents);
    }
  }

  bool isUndone(Operation *op) const { return log && log->covers(op); }

  void transpose(Operation *op, Cotangents &cotangents) {
    const auto located = locateAt(op);
    const Tensors given = cotangents.finish(op->getResults());
    const bool hasAny = llvm::any_of(given, [](Tensor term) { return static_cast<bool>(term); });
    if (!hasAny && !isAlwaysTransposed(op) && !isUndone(op))
      return;
    const Tensor guard = cotangents.guardOf(op->getResults());
    if (isa<AdjointOp>(op)) {
      // Its region is its transpose already.
      Tensors terms = call(bodyOf(op), orZeros(given, op->getResults()));
      for (Tensor &term : terms)
        term = guarded(term, guard);
      return cotangents.add(op->getOperands(), terms, guard);
    }
    if (auto control = dyn_cast<ControlOp>(op))
      return transposeControl(control, given, guard && !hasRepeatedEffect(op) ? guard : Tensor(),
                              cotangents);
    if (auto foreign = dyn_cast<CallOp>(op))
      return transposeCall(foreign, given, hasAny ? guard : constant(b, false, {{}, bool_}),
                           cotangents);
    // It is the identity, to all but a further derivative.
    if (isa<StopGradientOp>(op))
      return cotangents.add(op->getOperands(), given[0].apply(core::StopGradient{}), guard);

    // The first operand goes last: a scatter can then update its cotangent in place.
    auto rule = dyn_cast<LinearOp>(op);
    Tensors operands = lookUp(op->getOperands());
    // A running sum stays wide, and so its factors become wide too. Of a linear operand, the rule
    // reads only the type.
    if (plans.isWidened(op->getResult(0)))
      for (auto [operand, source] : llvm::zip_equal(operands, op->getOperands()))
        if (core::isHalf(operand.dtype()))
          operand = linear.contains(source) ? constant(b, 0, {operand.shape(), float32})
                                            : operand.convert(float32);
    const Primals primals(operands, {b, op->getResult(0)});
    const auto positions = positionsOf(op->getOperands(), linear);
    for (const unsigned position : llvm::reverse(positions)) {
      const Tensor term = rule ? rule.transpose(primals, position, given[0]) : Tensor();
      if (!term)
        status = op->emitOpError("is not linear in operand ") << position;
      cotangents.add(op->getOperand(position), hasTrait<Product>(op) ? guarded(term, guard) : term,
                     guard);
    }
  }

  void transposeCall(CallOp op, const Tensors &given, Tensor guard, Cotangents &cotangents) {
    const LinearTarget *target = linearTargetOf(op);
    if (!target) {
      status =
          op.emitOpError("is not linear, since its target ")
          << op.getTarget()
          << " is not; give the function its rule with custom_vjp, whose bwd may make such a call";
      return;
    }
    CallPullback pullback{lookUp(op.getInputs()), orZeros(given, op.getResults()), guard};
    const Tensors terms = target->transpose(callOf(op), pullback);
    TNP_ASSERT(terms.size() == op.getNumOperands(), "a transpose gives a term for each operand");
    for (const unsigned position : positionsOf(op.getInputs(), linear))
      cotangents.add(op.getOperand(position), terms[position], pullback.guard);
  }

  /// The totals of the linear values that `op` captures pass through the new op, and grow in it.
  void transposeControl(ControlOp op, const Tensors &given, Tensor guard, Cotangents &cotangents) {
    const SmallVector<unsigned> linearResults = positionsOf(op->getResults(), linear);
    auto captured = pick(captures.of(op), positionsOf(captures.of(op), linear));
    // Those that a long `for` adds up in runs come first, and start from zero.
    const ArrayRef<Value> inRuns(captured.begin(), llvm::partition(captured, [&](Value value) {
                                   return isa<ForOp>(op) &&
                                          growsInEachIteration(value, cast<ForOp>(*op));
                                 }));
    Tensors totals = llvm::map_to_vector<4>(inRuns, [&](Value value) {
      return constant(b, 0, {specOf(value).shape, core::computedAs(specOf(value).dtype)});
    });
    totals.append(cotangents.lend(ArrayRef(captured).drop_front(inRuns.size())));
    // The transposed body takes and yields the totals, and then the cotangents of the carries.
    const auto backward = [&](Block &body, ArrayRef<Tensor> incoming) {
      Cotangents inner(b, plans);
      inner.keepNarrow(inRuns);
      inner.restore(captured, incoming.take_front(captured.size()));
      inner.add(pick(yieldedBy(body), linearResults), incoming.drop_front(captured.size()), guard);
      transposeOps(body, inner);
      const auto carries =
          pick(body.getArguments(), op.isLoop() ? linearResults : ArrayRef<unsigned>());
      const Tensors grown = llvm::map_to_vector<4>(
          captured, [&](Value value) { return std::move(inner.of(value)).unrounded(); });
      return join(grown, asCarried(inner.finish(carries), carries));
    };
    if (!op.isLoop())
      return cotangents.restore(
          captured, reverse(op, 0, join(totals, pick(given, linearResults)), backward), guard);

    // A carry has to exist, even while its total is still zero.
    for (auto [total, value] : llvm::zip_equal(totals, captured))
      total = total ? total : cotangents.of(value).zeroTotal();
    const Tensors carries =
        asCarried(pick(given, linearResults), pick(bodyOf(op).getArguments(), linearResults));
    const Tensors results = reverse(op, inRuns.size(), join(totals, carries), backward);
    cotangents.restore(captured, ArrayRef(results).take_front(captured.size()), guard);
    cotangents.add(pick(op->getOperands(), linearResults),
                   ArrayRef(results).drop_front(captured.size()), guard);
  }

  /// `reverseRegions` for any op. In each region, `visit` finds the known values defined.
  Tensors reverse(ControlOp op, size_t sums, const Tensors &carries, RegionVisitor visit) {
    if (isUndone(op))
      return log->reverse(op, sums, carries, visit);
    if (const std::optional<UpdateNest> nest = UpdateNest::of(op, linear)) {
      UndoLog own(b, *this, *nest);
      const llvm::SaveAndRestore inNest(log, &own);
      nextSymbol = nextSymbol ? *nextSymbol : firstUnusedIndex(op);
      return own.record(*nextSymbol, [&] { return own.reverse(op, sums, carries, visit); });
    }

    const auto backward = [&](Block &body, const Tensors &incoming) {
      copyKnownOps(body);
      return visit(body, incoming);
    };
    if (!op.isLoop())
      return reverseRegions(b, *this, op, sums, carries, backward);
    Block &body = bodyOf(op);
    const SmallVector<unsigned> known = positionsOf(op->getResults(), linear, false);
    const auto state = pick(body.getArguments(), known);
    const Tensors initial = lookUp(pick(op->getOperands(), known));
    if (isa<ForOp>(op)) {
      // It reads what it needs from stacks, so its known carries no longer change.
      define(state, initial);
      return reverseRegions(b, *this, op, sums, carries, backward);
    }
    const auto step = [&](const Tensors &before) {
      define(state, before);
      copyKnownOps(body);
      return lookUp(pick(yieldedBy(body), known));
    };
    return visitBackwards(initial, step, carries, [&](const Tensors &at, const Tensors &incoming) {
      define(state, at);
      return backward(body, incoming);
    });
  }

  const ValueSet linear;
  Plans plans;
  /// That of the innermost `UpdateNest` around the op that is being transposed.
  UndoLog *log = nullptr;
  std::optional<size_t> nextSymbol;
  LogicalResult status = success();
};

LogicalResult transposeFunction(func::FuncOp function) {
  Block &body = function.front();
  const SmallVector<Value> arguments = linearArguments(function);
  if (!llvm::all_of(arguments, [](Value value) { return core::isInexact(specOf(value).dtype); }))
    return function.emitOpError("has a linear value that is no float");
  if (llvm::any_of(resultsOf(function), escapes))
    return function.emitOpError("can take no cotangent for a result whose extent it computes");
  const ValueSet linear = unzip(body, arguments);
  if (failed(verifyLinear(body, linear)))
    return failure();
  const auto linearOps = usersIn(body, linear);

  ImplicitLocOpBuilder builder(function.getLoc(), body.getTerminator());
  const SmallVector<Value> results = resultsOf(function);
  Transposer transposer(builder, linear);
  // The cotangents of the results are appended as arguments, and the old linear ones go last.
  const Tensors given = tensorsOf(builder, addLinearArguments(function, results));
  setResults(function, {}, valuesOf(transposer.pullBack(body, results, given, arguments)));
  // The transpose of an op that is not linear may use the linear values themselves.
  if (failed(transposer.outcome()))
    return failure();
  eraseOps(linearOps);
  eraseArguments(function, arguments);
  return success();
}

constexpr StringLiteral kNotLinear =
                            "forward mode needs a custom_vjp rule to be linear in its cotangent",
                        kRemedy = "use reverse mode, or custom_jvp";

/// Whether a known float, which may not be zero, is a term of something linear in `adjoint`.
bool mayHaveOffset(AdjointOp adjoint) {
  const ValueSet linear = dependents(bodyOf(adjoint).getArguments(), Flow::Tangents);
  const auto visit = [&](Operation *op) {
    Operation *whole = isa<YieldOp>(op) ? op->getParentOp() : op;
    if (hasTrait<Product>(op) ||
        (whole != adjoint && positionsOf(whole->getResults(), linear).empty()))
      return WalkResult::advance();
    const auto isOffset = [&](Value term) {
      return core::isInexact(specOf(term).dtype) && !linear.contains(term) && !isZero(term);
    };
    return llvm::any_of(op->getOperands(), isOffset) ? WalkResult::interrupt()
                                                     : WalkResult::advance();
  };
  return bodyOf(adjoint).walk(visit).wasInterrupted();
}

/// Transposition would drop an offset. Whether one is zero may depend on the data.
void checkForOffset(ImplicitLocOpBuilder &b, Block &body) {
  const Tensors zeros = llvm::map_to_vector<4>(
      body.getArguments(), [&](Value cotangent) { return Tensor(b, cotangent).filledWith(0); });
  for (const Tensor offset : Cloner(b).call(body, zeros)) {
    // An infinite slope makes NaN of a zero, which is no offset.
    const Tensor isOffset = select(offset == offset, offset, offset.filledWith(0)).convert(bool_);
    CheckOp::create(b, isOffset.convert(int64).value(), 0, 0, abi::ErrorKind::Value,
                    (kNotLinear + ", but a zero gives it another number; " + kRemedy).str(),
                    Shape());
  }
}

LogicalResult expand(AdjointOp op) {
  if (numberOf(op) == core::kCotangentGuard) {
    IRRewriter(op).replaceOp(op, op.getInputs());
    return success();
  }
  Block &body = bodyOf(op);
  // Forward mode has no backward pass to show.
  body.walk([](CallOp call) {
    if (isObserver(call))
      call.erase();
  });
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  if (mayHaveOffset(op))
    checkForOffset(builder, body);
  const ValueSet linear = unzip(body, body.getArguments());
  if (failed(verifyLinear(body, linear)))
    return failure();
  Transposer transposer(builder, linear);
  // The cotangent of an integer result is zero.
  for (Value argument : pick(body.getArguments(), positionsOf(body.getArguments(), linear, false)))
    transposer.define(argument, Tensor(builder, argument).filledWith(0));
  transposer.copyKnownOps(body);
  op->replaceAllUsesWith(valuesOf(transposer.pullBack(
      body, yieldedBy(body), tensorsOf(builder, op.getInputs()), body.getArguments())));
  if (succeeded(transposer.outcome()))
    op.erase();
  return transposer.outcome();
}

struct TransposePass : impl::TransposePassBase<TransposePass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!linearArguments(function).empty() &&
        (failed(verifyTransformable(function)) ||
         failed(reportingErrors(function, [&] { return transposeFunction(function); }))))
      signalPassFailure();
  }
};

struct ExpandAdjointsPass : impl::ExpandAdjointsPassBase<ExpandAdjointsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyTransformable(function)))
      return signalPassFailure();
    SmallVector<AdjointOp> adjoints;
    function.walk([&](AdjointOp op) {
      if (!op->getParentOfType<CustomOp>())
        adjoints.push_back(op);
    });
    for (AdjointOp op : adjoints)
      if (failed(reportingErrors(function, [&] { return expand(op); }))) {
        emitError(function.getLoc()) << kNotLinear << "; " << kRemedy;
        return signalPassFailure();
      }
  }
};

} // namespace
} // namespace tnp::nd
