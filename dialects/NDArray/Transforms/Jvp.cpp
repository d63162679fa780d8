// Forward-mode differentiation: puts each op's tangent right after it.
#include "Core/Assert.h"
#include "Core/Text.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Rules/CallRules.h"
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Demand.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/Probes.h"
#include "NDArray/Transforms/Squares.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_JVPPASS
#include "NDArray/Transforms/Passes.h.inc"

static bool isFloat(Value value) { return core::isInexact(specOf(value).dtype); }

static LogicalResult verifyFloats(func::FuncOp function, ArrayRef<unsigned> positions,
                                  ValueRange values, StringRef what) {
  if (failed(verifyPositions(function, positions, values.size(), what)))
    return failure();
  for (unsigned position : positions)
    if (!isFloat(values[position]) || escapes(values[position]))
      return function.emitOpError("cannot give a tangent to ")
             << what << " " << position
             << (isFloat(values[position]) ? ", whose extent it computes" : ", which is no float");
  return success();
}

namespace {

class Differentiator : public Cloner {
public:
  Differentiator(ImplicitLocOpBuilder &builder, ValueRange sources, ValueRange sourceTangents,
                 ValueRange targets)
      : Cloner(builder), active(dependents(sources, Flow::Tangents)), targets(targets) {
    setTangents(sources, tensorsOf(b, sourceTangents));
  }

  /// Throws an Error for a `custom` op without a rule.
  void differentiate(Operation *op) {
    const auto located = locateAt(op);
    // A call with an effect may pass a value out of the program, as a send does. It then has to
    // pass the tangent too, even if the op around it has no result with one.
    if (positionsOf(op->getResults(), active).empty() &&
        !(hasForeignEffect(op) && usesAny(op, active, captures)))
      copy(op);
    else if (auto custom = dyn_cast<CustomOp>(op))
      followRule(custom);
    else if (isa<RecurOp, AdjointOp>(op))
      core::fail<Error>("cannot differentiate ", op->getName().getStringRef().str(), " by itself");
    else if (auto control = dyn_cast<ControlOp>(op))
      differentiateControl(control);
    else if (isa<CallOp>(op))
      differentiateCall(op);
    else
      differentiatePrimitive(op);
  }

  Tensors tangentsOrZeros(ValueRange values) const {
    return llvm::map_to_vector<4>(
        values, [&](Value value) { return tangents.lookup(value).orZerosLike(lookUp(value)); });
  }

  Demands demands;

private:
  void setTangents(ValueRange values, ArrayRef<Tensor> theirs) {
    for (auto [value, tangent] : llvm::zip_equal(values, theirs)) {
      TNP_ASSERT(!tangent || tangent.value().getType() == value.getType(),
                 "a tangent has the type of its value");
      tangents[value] = isFloat(value) ? tangent : Tensor();
    }
  }

  bool anyHasTangent(ValueRange values) const {
    return llvm::any_of(values,
                        [&](Value value) { return static_cast<bool>(tangents.lookup(value)); });
  }

  void differentiatePrimitive(Operation *source) {
    Operation *op = copy(source);
    const Primals primals(tensorsOf(b, op->getOperands()), {b, op->getResult(0)});
    // The square of a length is smooth where the length is not, so it bypasses the chain rule.
    Tensor total = tangentOfSquaredLength(
        source, [&](Value value) { return Dual{lookUp(value), tangents.lookup(value)}; });
    if (total) {
      tangents[source->getResult(0)] = total;
      return;
    }
    // The tangent is the sum of one partial derivative for each operand that has a tangent.
    if (auto rule = dyn_cast<DifferentiableOp>(op)) {
      for (auto [position, operand] : llvm::enumerate(source->getOperands()))
        if (const Tensor tangent = tangents.lookup(operand))
          total = total + rule.jvp(primals, position, tangent);
    } else if (anyHasTangent(source->getOperands())) {
      const auto floats = llvm::filter_to_vector(ValueRange(source->getOperands()), isFloat);
      total = cast<JointlyDifferentiableOp>(op).jvp(primals, tangentsOrZeros(floats));
    }
    tangents[source->getResult(0)] = total;
  }

  void differentiateCall(Operation *source) {
    const auto given = llvm::map_to_vector(source->getOperands(),
                                           [&](Value operand) { return tangents.lookup(operand); });
    setTangents(source->getResults(), jvpOfCall(b, cast<CallOp>(copy(source)), given));
  }

  /// The tangents become further results, and in a loop further carries.
  void differentiateControl(ControlOp op) {
    const SmallVector<unsigned> activeResults = positionsOf(op->getResults(), active);
    const unsigned count = op->getNumResults();
    Tensors inputs = lookUp(op->getOperands());
    if (op.isLoop())
      inputs.append(tangentsOrZeros(pick(op->getOperands(), activeResults)));

    const Tensors results = createLike(b, op, inputs, [&](unsigned region, Tensors arguments) {
      Block &body = bodyOf(op, region);
      if (op.isLoop()) {
        // The new body takes the carries, their tangents, and then a `for`'s index.
        auto *const first = arguments.begin() + count;
        setTangents(pick(body.getArguments(), activeResults),
                    ArrayRef(first, activeResults.size()));
        arguments.erase(first, first + activeResults.size());
      }
      define(body.getArguments(), arguments);
      for (Operation &inner : body.without_terminator())
        differentiate(&inner);
      return join(lookUp(yieldedBy(body)), tangentsOrZeros(pick(yieldedBy(body), activeResults)));
    });
    define(op->getResults(), ArrayRef(results).take_front(count));
    setTangents(pick(op->getResults(), activeResults), ArrayRef(results).drop_front(count));
  }

  /// The rule covers the inputs. What the body captures is differentiated as it stands. The
  /// results are the function's own, as they are where a tape has recorded them.
  void followRule(CustomOp op) {
    const unsigned count = op.getNumResults();
    const Tensors inputs = lookUp(op.getInputs());
    Tensors total(count);
    if (anyHasTangent(op.getInputs()))
      total.assign(ArrayRef(unrollRule(op, join(inputs, tangentsOrZeros(op.getInputs()))))
                       .drop_front(count));
    copy(op);
    if (anyHasTangent(captures.of(op))) {
      Block &body = bodyOf(op);
      define(body.getArguments(), inputs);
      for (Operation &inner : body.without_terminator())
        differentiate(&inner);
      for (auto [sum, yielded] : llvm::zip_equal(total, yieldedBy(body)))
        sum = sum + tangents.lookup(yielded);
    }
    setTangents(op.getResults(), total);
    demands.note(inputs, total);
  }

  /// Copies the rule, with the whole op in the place of each call of itself.
  Tensors unrollRule(CustomOp op, const Tensors &arguments) {
    if (op.getRule().empty())
      core::fail<Error>("a custom derivative has no rule of this order");
    // A `recur` finds its callee by counting the `custom` ops around it, so the calls are replaced
    // while the rule still sits in a copy of the op.
    Operation *whole = copy(op);
    SmallVector<RecurOp> calls;
    whole->walk([&](RecurOp call) {
      if (call.getCallee() == whole)
        calls.push_back(call);
    });
    for (RecurOp call : calls) {
      const OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(call);
      Operation *again = copy(op);
      again->setOperands(call.getInputs());
      // The copy binds again whatever the rule binds around this call.
      if (call->getParentOfType<WithExtentsOp>())
        renameBoundSymbols(again);
      call->replaceAllUsesWith(again);
      call.erase();
    }
    const Tensors results = Cloner(b).call(bodyOf(whole, 1), arguments);
    const auto unrolled = llvm::make_range(std::next(whole->getIterator()), b.getInsertionPoint());
    for (Operation *probe : llvm::filter_to_vector(llvm::make_pointer_range(unrolled), isProbe))
      answerProbe(probe, op, *this, targets, b);
    whole->erase();
    return results;
  }

  const ValueSet active;
  const SmallVector<Value> targets;
  /// By the values of the ops that are read. A tangent that is zero is null.
  DenseMap<Value, Tensor> tangents;
};

struct JvpPass : impl::JvpPassBase<JvpPass> {
  using JvpPassBase::JvpPassBase;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (failed(verifyTransformable(function)) ||
        failed(verifyFloats(function, *arguments, function.getArguments(), "argument")) ||
        failed(verifyFloats(function, *results, resultsOf(function), "result")) ||
        failed(reportingErrors(function, [&] { return differentiate(function); })))
      signalPassFailure();
  }

  LogicalResult differentiate(func::FuncOp function) {
    // What an earlier run marked as linear is a primal to this one.
    function.removeArgAttrsAttr();
    const auto sources = pick(function.getArguments(), *arguments);
    ImplicitLocOpBuilder builder(function.getLoc(), function.front().getTerminator());
    const SmallVector<Value> primals = resultsOf(function);
    Differentiator differentiator(builder, sources, addLinearArguments(function, sources),
                                  pick(primals, *results));
    const SmallVector<Operation *> ops = opsOf(function);
    for (Operation *op : ops)
      differentiator.differentiate(op);
    const SmallVector<Value> targets =
        valuesOf(differentiator.tangentsOrZeros(pick(primals, *results)));
    setResults(function, valuesOf(differentiator.lookUp(primals)), targets);
    eraseOps(ops);
    // Only now is it known which tangents reach a result.
    differentiator.demands.answerQueries(function, targets);
    return success();
  }
};

} // namespace
} // namespace tnp::nd
