// Vectorization: replaces each op that depends on a row by its batched form.
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

Tensor any(Tensor mask) { return mask.apply(core::Reduce{core::Combiner::Max, 0, bool_}); }

Tensor selectRows(Tensor mask, Tensor onTrue, Tensor onFalse) {
  return select(mask.apply(core::Broadcast{onTrue.shape(), 0}), onTrue, onFalse);
}

class Vectorizer : public Cloner {
public:
  Vectorizer(ImplicitLocOpBuilder &builder, ValueRange arguments, int64_t size)
      : Cloner(builder), size(size), stacked(dependents(arguments, Flow::Rows)) {}

  void vectorize(Operation *op) {
    b.setLoc(op->getLoc());
    if (isa<CheckOp>(op) ||
        (!usesAny(op, stacked) && positionsOf(op->getResults(), stacked).empty()))
      copy(op);
    else if (auto rule = dyn_cast<BatchableOp>(op))
      define(op->getResults(), rule.batch(batchOf(op->getOperands())));
    else if (isa<CondOp>(op) && stacked.contains(op->getOperand(0)))
      takeBothBranches(cast<CondOp>(op));
    else if (isa<WhileOp>(op) && stacked.contains(op->getResult(0)))
      loopWhileAny(cast<WhileOp>(op));
    else
      vectorizeInside(cast<ControlOp>(op));
  }

  Tensors allStacked(ValueRange values) const {
    const Batch batch = batchOf(values);
    return llvm::map_to_vector<4>(llvm::seq<unsigned>(values.size()),
                                  [&](unsigned position) { return batch.stacked(position); });
  }

  Type stackedType(Value value) const {
    Spec spec = specOf(value);
    spec.shape.insert(0, size);
    core::checkSpec("a batched value", spec);
    return typeOf(b.getContext(), spec);
  }

private:
  Batch batchOf(ValueRange values) const {
    Batch batch{size, {}};
    for (Value value : values)
      batch.operands.push_back({lookUp(value), stacked.contains(value)});
    return batch;
  }

  /// Each of `values`, stacked if the one of `like` that it flows to is.
  Tensors stackedLike(ValueRange values, ValueRange like) const {
    Tensors tensors = lookUp(values);
    for (const unsigned position : positionsOf(like, stacked))
      tensors[position] = allStacked(values[position])[0];
    return tensors;
  }

  void vectorizeOps(Block &body, const Tensors &arguments) {
    define(body.getArguments(), arguments);
    for (Operation &op : body.without_terminator())
      vectorize(&op);
  }

  /// All rows go the same way, so the op keeps its form.
  void vectorizeInside(ControlOp op) {
    const bool isOpaque = isa<CustomOp, RecurOp, AdjointOp>(op);
    const Tensors inputs = isOpaque      ? allStacked(op->getOperands())
                           : op.isLoop() ? stackedLike(op->getOperands(), op->getResults())
                                         : lookUp(op->getOperands());
    const auto types = llvm::map_to_vector(op->getResults(), [&](Value result) {
      return stacked.contains(result) ? stackedType(result) : result.getType();
    });
    const auto build = [&](unsigned region, const Tensors &arguments) {
      Block &body = bodyOf(op, region);
      vectorizeOps(body, arguments);
      return isOpaque ? allStacked(yieldedBy(body))
                      : stackedLike(yieldedBy(body), op->getResults());
    };
    define(op->getResults(), createLike(b, op, inputs, build, TypeRange(types)));
  }

  /// What `body` yields for the rows of `mask`, of which there must be one.
  ///
  /// Each other row repeats the first of those. So it fails no check, prolongs no loop and makes no
  /// NaN that a row of the mask does not, and nothing inside needs to know of the mask.
  Tensors runOnRows(Tensor mask, Block &body, Tensors arguments) {
    SetVector<Value> used;
    getUsedValuesDefinedAbove(*body.getParent(), used);
    const auto captures = pick(used, positionsOf(used.getArrayRef(), stacked));
    const Tensors originals = lookUp(captures);
    const Tensor first = mask.apply(core::ArgReduce{core::Combiner::Max, 0});
    const auto masked = [&](Tensor x) {
      return selectRows(mask, x,
                        x.apply(core::StopGradient{}).row(first).repeatAlong(0, x.shape()));
    };
    define(captures, llvm::map_to_vector(originals, masked));
    vectorizeOps(body, llvm::map_to_vector<4>(arguments, masked));
    const Tensors results = allStacked(yieldedBy(body));
    define(captures, originals);
    return results;
  }

  Tensors runIfAny(Tensor mask, Block &body) {
    if (body.without_terminator().empty())
      return allStacked(yieldedBy(body));
    Tensors results;
    return createControl(b, core::Control::Kind::Cond, 0, {any(mask)},
                         [&](unsigned region, const Tensors &) {
                           if (region == 0)
                             return results = runOnRows(mask, body, {});
                           return llvm::map_to_vector<4>(
                               results, [](Tensor result) { return result.filledWith(0); });
                         });
  }

  void takeBothBranches(CondOp op) {
    const Tensor mask = lookUp(op.getPredicate());
    Tensors results = runIfAny(mask, bodyOf(op, 0));
    const Tensors otherwise = runIfAny(mask == 0, bodyOf(op, 1));
    for (auto [result, other] : llvm::zip_equal(results, otherwise))
      result = selectRows(mask, result, other);
    define(op.getResults(), results);
  }

  void loopWhileAny(WhileOp op) {
    const Tensors inputs = allStacked(op.getInputs());
    define(op.getResults(), whileLoop(any(inputs[0]), inputs, [&](const Tensors &carries) {
             Tensors next = runOnRows(carries[0], bodyOf(op), carries);
             for (auto [value, carry] : llvm::zip_equal(next, carries))
               value = selectRows(carries[0], value, carry);
             return join(any(next[0]), next);
           }));
  }

  int64_t size;
  const ValueSet stacked;
};

struct VectorizePass : impl::VectorizePassBase<VectorizePass> {
  using VectorizePassBase::VectorizePassBase;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyTransformable(function)) ||
        failed(verifyPositions(function, *arguments, function.getNumArguments(), "argument")) ||
        failed(reportingErrors(function, [&] { return vectorize(function); })))
      signalPassFailure();
  }

  LogicalResult vectorize(func::FuncOp function) {
    core::checkSpec("the rows", {size.getValue(), bool_});
    ImplicitLocOpBuilder builder(function.getLoc(), function.front().getTerminator());
    const auto rows = pick(function.getArguments(), *arguments);
    Vectorizer vectorizer(builder, rows, size);
    const SmallVector<Operation *> ops = opsOf(function);
    const unsigned count = function.getNumArguments();
    for (Value argument : llvm::to_vector(function.getArguments())) {
      const Type type = llvm::is_contained(rows, argument) ? vectorizer.stackedType(argument)
                                                           : argument.getType();
      vectorizer.define(argument,
                        Tensor(builder, function.front().addArgument(type, argument.getLoc())));
    }

    Tensors results;
    if (size == 0) {
      // With no rows nothing runs, and so nothing fails.
      for (Value result : resultsOf(function))
        results.push_back(
            constant(builder, 0, {core::concat(0, specOf(result).shape), specOf(result).dtype}));
    } else {
      for (Operation *op : ops)
        vectorizer.vectorize(op);
      results = vectorizer.allStacked(resultsOf(function));
    }
    function.front().getTerminator()->setOperands({});
    eraseOps(ops);
    function.front().eraseArguments(0, count);
    setResults(function, valuesOf(results));
    return success();
  }
};

} // namespace
} // namespace tnp::nd
