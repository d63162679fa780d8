// Transposes linear code: runs its ops' transposes from the last to the first.
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Reversal.h"
#include "NDArray/Transforms/Unzip.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_EXPANDADJOINTSPASS
#define GEN_PASS_DEF_TRANSPOSEPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// The sums so far. Null stands for zero.
class Cotangents {
public:
  /// What a gather gives back goes into the sum itself, at a cost that is not that of its size.
  void add(Value value, Tensor term) {
    Tensor &sum = sums[value];
    auto scatter = term ? term.value().getDefiningOp<ScatterOp>() : nullptr;
    if (sum && scatter && scatter.getUpdate() == UpdateKind::sum && isZero(scatter.getInput()))
      sum = sum.apply(scatter.getPrimitive(),
                      tensorsOf(sum.builder(), scatter.getOperands().drop_front()));
    else
      sum = sum + term;
  }
  void add(ValueRange values, ArrayRef<Tensor> terms) {
    for (auto [value, term] : llvm::zip_equal(values, terms))
      add(value, term);
  }

  Tensor take(Value value) { return std::exchange(sums[value], Tensor()); }
  Tensors take(ValueRange values) {
    return llvm::map_to_vector<4>(values, [&](Value value) { return take(value); });
  }

private:
  DenseMap<Value, Tensor> sums;
};

class Transposer : public Cloner {
public:
  Transposer(ImplicitLocOpBuilder &builder, ValueSet linear)
      : Cloner(builder), linear(std::move(linear)) {}

  /// The cotangents of `wanted`, once `seeds` have got `terms`. The known ops of `block` must have
  /// been copied, or be in scope.
  Tensors pullBack(Block &block, ValueRange seeds, ArrayRef<Tensor> terms, ValueRange wanted) {
    Cotangents cotangents;
    cotangents.add(seeds, terms);
    const auto ops = llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
    for (Operation *op : llvm::reverse(ops))
      transpose(op, cotangents);
    return orZeros(cotangents.take(wanted), wanted);
  }

  void copyKnownOps(Block &block) { copyOps(block, linear); }
  LogicalResult outcome() const { return status; }

private:
  Tensors orZeros(Tensors tensors, ValueRange like) {
    for (auto [tensor, value] : llvm::zip_equal(tensors, like))
      tensor = tensor.orZerosLike({b, value});
    return tensors;
  }

  void transpose(Operation *op, Cotangents &cotangents) {
    const Tensors given = cotangents.take(op->getResults());
    // Other collectives do not run on zeros, which would make NaN of an infinite slope in a report.
    if (!usesAny(op, linear) ||
        (llvm::none_of(given, [](Tensor term) { return static_cast<bool>(term); }) &&
         !hasPeers(op)))
      return;
    b.setLoc(op->getLoc());
    if (isa<AdjointOp>(op))
      return cotangents.add(op->getOperands(), call(bodyOf(op), orZeros(given, op->getResults())));
    if (auto control = dyn_cast<ControlOp>(op))
      return transposeControl(control, given, cotangents);

    // The first operand goes last: a scatter can then update its cotangent in place.
    auto rule = dyn_cast<LinearOp>(op);
    const Primals primals(lookUp(op->getOperands()), {b, op->getResult(0)});
    const auto positions = positionsOf(op->getOperands(), linear);
    for (const unsigned position : llvm::reverse(positions)) {
      const Tensor term =
          rule ? rule.transpose(primals, position, given[0].orZerosLike(primals.result)) : Tensor();
      if (!term)
        status = op->emitOpError("is not linear in operand ") << position;
      cotangents.add(op->getOperand(position), term);
    }
  }

  /// The sums of the linear values that `op` captures pass through the new op, and grow in it.
  void transposeControl(ControlOp op, const Tensors &given, Cotangents &cotangents) {
    const SmallVector<unsigned> moving = positionsOf(op->getResults(), linear);
    const SmallVector<Value> all = capturesOf(op);
    const auto captures = pick(all, positionsOf(all, linear));
    const auto withCaptures = [&](ValueRange values) {
      return llvm::to_vector(
          llvm::concat<Value>(ValueRange(captures), ValueRange(pick(values, moving))));
    };
    const Tensors terms = join(cotangents.take(captures), pick(given, moving));
    const auto backward = [&](Block &body, ArrayRef<Tensor> incoming) {
      copyKnownOps(body);
      return pullBack(body, withCaptures(yieldedBy(body)), incoming,
                      op.isLoop() ? ValueRange(withCaptures(body.getArguments()))
                                  : ValueRange(captures));
    };
    if (!op.isLoop())
      return cotangents.add(captures, createLike(b, op, lookUp(op->getOperands()),
                                                 [&](unsigned region, const Tensors &) {
                                                   return backward(bodyOf(op, region), terms);
                                                 }));

    Block &body = bodyOf(op);
    const SmallVector<unsigned> known = positionsOf(op->getResults(), linear, false);
    const auto state = pick(body.getArguments(), known);
    const Tensors initial = lookUp(pick(op->getOperands(), known));
    const Tensors carries = orZeros(terms, withCaptures(op->getResults()));
    Tensors results;
    if (isa<ForOp>(op)) {
      results = createLike(b, op, carries, [&](unsigned, const Tensors &arguments) {
        const Tensor index = arguments.back();
        define(state, initial);
        define(body.getArguments().back(), index.filledWith(numberOf(op) - 1) - index);
        return backward(body, ArrayRef(arguments).drop_back());
      });
    } else {
      const auto step = [&](const Tensors &before) {
        define(state, before);
        copyKnownOps(body);
        return lookUp(pick(yieldedBy(body), known));
      };
      results =
          visitBackwards(initial, step, carries, [&](const Tensors &at, const Tensors &incoming) {
            define(state, at);
            return backward(body, incoming);
          });
    }
    cotangents.add(withCaptures(op->getOperands()), results);
  }

  const ValueSet linear;
  LogicalResult status = success();
};

LogicalResult transposeFunction(func::FuncOp function) {
  Block &body = function.front();
  const SmallVector<Value> arguments = linearArguments(function);
  if (!llvm::all_of(arguments, [](Value value) { return core::isInexact(specOf(value).dtype); }))
    return function.emitOpError("has a linear value that is no float");
  const ValueSet linear = unzip(body, arguments);
  if (failed(verifyLinear(body, linear)))
    return failure();
  const auto linearOps =
      llvm::filter_to_vector(opsOf(function), [&](Operation *op) { return usesAny(op, linear); });

  ImplicitLocOpBuilder builder(function.getLoc(), body.getTerminator());
  const SmallVector<Value> results = resultsOf(function);
  Transposer transposer(builder, linear);
  const Tensors given = tensorsOf(builder, addLinearArguments(function, results));
  setResults(function, {}, valuesOf(transposer.pullBack(body, results, given, arguments)));
  eraseOps(linearOps);
  eraseArguments(function, arguments);
  return transposer.outcome();
}

LogicalResult expand(AdjointOp op) {
  Block &body = bodyOf(op);
  const ValueSet linear = unzip(body, body.getArguments());
  if (failed(verifyLinear(body, linear)))
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Transposer transposer(builder, linear);
  for (Value argument : pick(body.getArguments(), positionsOf(body.getArguments(), linear, false)))
    transposer.define(argument, Tensor(builder, argument).filledWith(0));
  transposer.copyKnownOps(body);
  op->replaceAllUsesWith(valuesOf(transposer.pullBack(
      body, yieldedBy(body), tensorsOf(builder, op.getInputs()), body.getArguments())));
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
        emitError(function.getLoc(),
                  "forward mode needs a custom_vjp rule to be linear in its cotangent");
        return signalPassFailure();
      }
  }
};

} // namespace
} // namespace tnp::nd
