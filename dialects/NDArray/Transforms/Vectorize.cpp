// Vectorization: replaces each op that depends on a row by its batched form.
#include "Core/Assert.h"
#include "Core/Conditions.h"
#include "Core/RuleOps.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Rules/CallRules.h"
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Masking.h"
#include "NDArray/Transforms/Passes.h"
#include "NDArray/Transforms/RowSums.h"
#include "NDArray/Transforms/UpdateChains.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

Tensor any(Tensor mask) { return mask.apply(core::Reduce{core::Combiner::Max, 0, bool_}); }

/// The values in the rules of `custom` ops that are linear in their tangents.
ValueSet tangentsIn(func::FuncOp function) {
  SmallVector<Value> seeds;
  function.walk([&](CustomOp op) {
    for (Block &rule : op.getRule())
      llvm::append_range(seeds, rule.getArguments().drop_front(op.getNumOperands()));
  });
  return dependents(seeds, Flow::Tangents);
}

/// The values that get rows. A shared array that a `cond` only updates, differently by row, gets
/// them through a reshape before the `cond`. Its branches can then update that one in place.
ValueSet findStacked(func::FuncOp function, ValueRange rows) {
  ValueSet stacked = dependents(rows, Flow::Rows);
  SmallVector<Value> reshapes;
  UpdateChains chains;
  // From the outside in, since a reshape changes the chains of the ops around it.
  function.walk<WalkOrder::PreOrder>([&](CondOp op) {
    if (!stacked.contains(op.getPredicate()))
      return;
    const auto isInside = [&](OpOperand &use) { return op->isProperAncestor(use.getOwner()); };
    const auto isRead = [&](OpOperand &use) {
      const bool isUpdated = isa<ScatterOp>(use.getOwner()) && use.getOperandNumber() == 0;
      return isInside(use) && !isa<YieldOp>(use.getOwner()) && !isUpdated;
    };
    SetVector<Value> targets;
    for (Value result : op.getResults())
      if (Value target = chains.targetOf(result); target && !stacked.contains(target))
        targets.insert(target);
    ImplicitLocOpBuilder b(op.getLoc(), op);
    for (Value target : targets)
      if (llvm::any_of(target.getUses(), isInside) && llvm::none_of(target.getUses(), isRead))
        target.replaceUsesWithIf(
            reshapes.emplace_back(Tensor(b, target).reshape(specOf(target).shape).value()),
            isInside);
  });
  stacked.insert_range(dependents(reshapes, Flow::Rows));
  // Only the region that computes the extent of a result can repeat that result for the rows.
  function.walk([&](WithExtentsOp op) {
    stacked.insert_range(llvm::make_filter_range(op.getResults(), escapes));
  });
  return stacked;
}

class Vectorizer : public Cloner {
public:
  Vectorizer(ImplicitLocOpBuilder &builder, func::FuncOp function, ValueRange rows, Extent size)
      : Cloner(builder), size(size), mayHaveNoRows(!core::surely(core::isBelow(0, size))),
        stacked(findStacked(function, rows)), tangents(tangentsIn(function)) {}

  void vectorize(Operation *op) {
    const auto located = locateAt(op);
    if (mayHaveNoRows && !mask && needsRow(op))
      runIfAnyRow(op);
    else if (isa<WithExtentsOp>(op) && !positionsOf(op->getOperands(), stacked).empty())
      loopOverRows(cast<WithExtentsOp>(op));
    else if (isa<CondOp>(op) && isStacked(op->getOperand(0)))
      takeBothBranches(cast<CondOp>(op));
    else if (isa<WhileOp>(op) && isStacked(op->getResult(0)))
      loopWhileAny(cast<WhileOp>(op));
    else if (auto adjoint = dyn_cast<AdjointOp>(op))
      vectorizeAdjoint(adjoint);
    else if (auto control = dyn_cast<ControlOp>(op))
      vectorizeInside(control);
    // `findStacked` has put this reshape where a shared array gets its rows.
    else if (isa<ReshapeOp>(op) && isStacked(op->getResult(0)) && !isStacked(op->getOperand(0)))
      define(op->getResults(), withRows(op->getOperand(0)));
    else if (positionsOf(op->getOperands(), stacked).empty() && !isObserver(op))
      copy(op);
    else if (isa<CheckOp>(op))
      copyCheck(op);
    else if (auto call = dyn_cast<CallOp>(op))
      vectorizeCall(call);
    else
      define(op->getResults(), mask ? batchMasked(op) : batch(op, lookUp(op->getOperands())));
  }

  /// With an axis over the rows, along which it is repeated if they share it.
  Tensor withRows(Value value) const {
    return Batch{size, {{lookUp(value), isStacked(value)}}}.stacked();
  }

  Type newTypeOf(Value value) const {
    Spec spec = specOf(value);
    if (isStacked(value))
      spec.shape.insert(0, size);
    core::checkSpec("a batched value", spec);
    return typeOf(b.getContext(), spec);
  }

private:
  bool isStacked(Value value) const { return stacked.contains(value); }

  //===--- Primitives ---===//

  Tensor batch(Operation *op, const Tensors &operands) const {
    Batch all{size, {}};
    for (auto [value, tensor] : llvm::zip_equal(op->getOperands(), operands))
      all.operands.push_back({tensor, tensor.rank() > core::rankOf(specOf(value).shape)});
    TNP_ASSERT(llvm::any_of(all.operands, [](const Batch::Operand &each) { return each.stacked; }),
               "only an op with a stacked operand is batched");
    return cast<BatchableOp>(op).batch(all);
  }

  /// `value` with rows, and safe to compute on under the mask.
  Tensor read(Value value) const {
    const Tensor x = withRows(value);
    if (!isStacked(value))
      return mask && takesDerivative(value) ? detach(value, x) : x;
    if (!mask || mask->repeating.contains(value))
      return x;
    return tangents.contains(value) ? mask->zero(x) : mask->repeatFirst(x);
  }

  /// The cotangent of what the rows share is the sum of theirs. An inactive row's can be NaN, or
  /// whatever a custom rule makes, so it is cut off where the two meet.
  Tensor detach(Value value, Tensor x) const {
    return tangents.contains(value) ? mask->zero(x) : mask->detach(x);
  }

  static bool takesDerivative(Value value) {
    return core::isInexact(specOf(value).dtype) && !value.getDefiningOp<ConstantOp>();
  }

  void copyCheck(Operation *op) {
    const Tensor input = read(op->getOperand(0));
    copy(op)->setOperand(0, input.value());
  }

  void vectorizeCall(CallOp op) {
    Batch all{size, {}};
    for (const Value operand : op.getInputs()) {
      // Under a mask, a shared float gets rows too, so that `read` can cut off their cotangents.
      const bool getsRows = isStacked(operand) || (mask && takesDerivative(operand));
      all.operands.push_back({getsRows ? read(operand) : lookUp(operand), getsRows});
    }
    define(op.getResults(), batchCall(b, op, all, mask ? mask->rows() : Tensor()));
    if (mask && !op.getEffect())
      mask->repeating.insert_range(op.getResults());
  }

  Tensor batchMasked(Operation *op) {
    const Value source = op->getOperand(0), result = op->getResult(0);
    // These touch only a part of their first operand, so the mask waits for that part.
    const bool isLazy = isStacked(source) && !mask->repeating.contains(source) &&
                        (hasTrait<InjectiveView, PartialRead>(op) ||
                         (isa<ScatterOp>(op) && chains.targetOf(result)));
    const bool keepsShared = hasTrait<KeepsSharedOperands>(op);
    bool meetsShared = false;
    Tensors operands;
    for (OpOperand &use : op->getOpOperands()) {
      const Value value = use.get();
      const bool isShared = !isStacked(value) && (keepsShared || !takesDerivative(value));
      meetsShared |= isShared && takesDerivative(value);
      operands.push_back(isShared || (isLazy && use.getOperandNumber() == 0) ? lookUp(value)
                                                                             : read(value));
    }
    // The inactive rows of the array stay as they are, since their updates change nothing.
    if (auto scatter = dyn_cast<ScatterOp>(op); scatter && isLazy)
      operands[1] = mask->neutralize(scatter.getUpdate(), read(scatter.getUpdates()),
                                     [&] { return overwrittenBy(scatter, operands); });
    if (!isLazy)
      mask->repeating.insert(result);
    const Tensor batched = batch(op, operands);
    return meetsShared ? detach(result, batched) : batched;
  }

  Tensor overwrittenBy(ScatterOp op, Tensors operands) {
    // The gather exists only to lend its batching rule.
    const Tensor gather =
        Tensor(b, op.getInput()).apply(gatherOf(op), tensorsOf(b, op.getStarts()));
    operands.erase(operands.begin() + 1);
    const Tensor batched = batch(gather.value().getDefiningOp(), operands);
    gather.value().getDefiningOp()->erase();
    return batched;
  }

  //===--- Regions that all rows enter ---===//

  void vectorizeOps(Block &body, const Tensors &arguments) {
    define(body.getArguments(), arguments);
    for (Operation &op : body.without_terminator())
      vectorize(&op);
  }

  /// Whether the mask is applied to what flows into a carry or an argument, and so only once.
  bool isMaskedOnEntry(ControlOp op, unsigned position) {
    if (op.isLoop())
      return position < op->getNumResults() && !chains.targetOf(op->getResult(position));
    return isa<CustomOp, RecurOp>(op);
  }

  /// `value`, with rows if the argument or the result that it flows to has them.
  Tensor flowingTo(Value value, Value target, bool isMasked) const {
    return !isStacked(target) ? lookUp(value) : isMasked ? read(value) : withRows(value);
  }

  /// The op keeps its form.
  void vectorizeInside(ControlOp op) {
    const auto entryOf = [&](unsigned position) -> Value {
      if (isa<CondOp, WithExtentsOp>(op))
        return op->getOperand(position);
      Operation *callee = isa<RecurOp>(op) ? cast<RecurOp>(*op).getCallee() : op.getOperation();
      return bodyOf(callee).getArgument(position);
    };
    // A rule yields the results and then their tangents.
    const auto exitOf = [&](unsigned position) {
      return op->getResult(position % op->getNumResults());
    };
    Tensors inputs;
    for (auto [position, input] : llvm::enumerate(op->getOperands()))
      inputs.push_back(flowingTo(input, entryOf(position), isMaskedOnEntry(op, position)));
    const auto build = [&](unsigned region, const Tensors &arguments) {
      Block &body = bodyOf(op, region);
      for (BlockArgument argument : body.getArguments())
        if (mask && isMaskedOnEntry(op, argument.getArgNumber()))
          mask->repeating.insert(argument);
      vectorizeOps(body, arguments);
      Tensors yielded;
      for (auto [position, value] : llvm::enumerate(yieldedBy(body)))
        yielded.push_back(
            flowingTo(value, exitOf(position), op.isLoop() && isMaskedOnEntry(op, position)));
      return yielded;
    };
    recreate(op, inputs, build);
  }

  /// Its results and the arguments of its region all have rows, or none of them has. The region
  /// yields a cotangent for each input, which for a shared one is the sum over the rows.
  void vectorizeAdjoint(AdjointOp op) {
    if (op->getNumResults() == 0)
      return;
    const Value result = op->getResult(0);
    // A guard stands for the identity in forward mode, so its inputs need the types of its results.
    const auto isSummed = [&](Value input) {
      return isStacked(result) && !isStacked(input) && core::isInexact(specOf(input).dtype) &&
             numberOf(op) != core::kCotangentGuard;
    };
    const Tensors inputs = llvm::map_to_vector<4>(op.getInputs(), [&](Value input) {
      return isSummed(input) ? lookUp(input) : flowingTo(input, result, /*isMasked=*/true);
    });
    recreate(op, inputs, [&](unsigned, const Tensors &arguments) {
      vectorizeOps(bodyOf(op), arguments);
      const auto shared = [&](Value value) { return lookUp(value); };
      const auto terms = [&](Value value) {
        return mask ? mask->zero(withRows(value)) : withRows(value);
      };
      RowSums sums({stacked, shared, terms});
      Tensors yielded;
      for (auto [input, cotangent] : llvm::zip_equal(op.getInputs(), yieldedBy(bodyOf(op))))
        yielded.push_back(isSummed(input) ? sums.of(cotangent)
                                          : flowingTo(cotangent, result, /*isMasked=*/false));
      return yielded;
    });
  }

  void recreate(ControlOp op, const Tensors &inputs, RegionBuilder build) {
    const auto types =
        llvm::map_to_vector(op->getResults(), [&](Value result) { return newTypeOf(result); });
    define(op->getResults(), createLike(b, op, inputs, build, TypeRange(types)));
  }

  //===--- Regions that some rows enter ---===//

  Tensor amongActive(Tensor rows) const {
    return mask ? rows.apply(core::Opcode::BitwiseAnd, mask->rows()) : rows;
  }

  /// Runs `body` for `rows`, of which there must be one.
  void runOnRows(Tensor rows, Block &body, const Tensors &arguments) {
    Mask inner(rows);
    const llvm::SaveAndRestore outer(mask, &inner);
    vectorizeOps(body, arguments);
  }

  /// The stacked value that `result` is an update of; or null.
  Value updatedBy(Value result) {
    const Value target = chains.targetOf(result);
    return target && isStacked(target) ? target : Value();
  }

  Tensors runIfAny(Tensor rows, CondOp op, unsigned branch) {
    Block &body = bodyOf(op, branch);
    const auto yielded = [&] {
      return llvm::map_to_vector<4>(yieldedBy(body), [&](Value value) { return withRows(value); });
    };
    if (body.without_terminator().empty())
      return yielded();
    // If no row takes the branch, nothing reads what stands for its results. An array that it would
    // have updated passes through, so that it stays in its buffer.
    const auto skipped = [&](Value result) {
      const Value target = updatedBy(result);
      return target ? lookUp(target) : zerosFor(result);
    };
    return createControl(b, core::Control::Kind::Cond, 0, {any(rows)},
                         [&](unsigned region, const Tensors &) {
                           if (region > 0)
                             return llvm::map_to_vector<4>(op.getResults(), skipped);
                           runOnRows(rows, body, {});
                           return yielded();
                         });
  }

  /// Where both branches update one array, the second goes on from what the first has made of it.
  void takeBothBranches(CondOp op) {
    const Tensor holds = lookUp(op.getPredicate());
    const Tensors onTrue = runIfAny(amongActive(holds), op, 0);
    llvm::MapVector<Value, Tensor> originals;
    SmallVector<bool> isChained;
    for (auto [result, updated] : llvm::zip_equal(op.getResults(), onTrue)) {
      const Value target = updatedBy(result);
      isChained.push_back(target && originals.insert({target, lookUp(target)}).second);
      if (isChained.back())
        define(target, updated);
    }
    Tensors results = runIfAny(amongActive(holds == 0), op, 1);
    for (auto [target, original] : originals)
      define(target, original);
    // A chained result holds both branches' updates already. Any other is picked row by row.
    for (auto [result, other, chained] : llvm::zip_equal(results, onTrue, isChained))
      if (!chained)
        result = selectRows(holds, other, result);
    define(op.getResults(), results);
  }

  /// A carry that is the same for all rows which are still running, such as a counter, also gets a
  /// copy without rows, and the body works on that.
  void loopWhileAny(WhileOp op) {
    Block &body = bodyOf(op);
    const unsigned count = op.getNumResults();
    const SmallVector<unsigned> shared = positionsOf(body.getArguments(), stacked, false);
    Tensors inputs = llvm::map_to_vector<4>(op.getInputs(), [&](Value x) { return withRows(x); });
    inputs[0] = amongActive(inputs[0]);
    inputs.append(lookUp(pick(op.getInputs(), shared)));
    const Tensors results = whileLoop(any(inputs[0]), inputs, [&](const Tensors &carries) {
      Tensors arguments(ArrayRef(carries).take_front(count));
      for (auto [position, carry] : llvm::zip_equal(shared, ArrayRef(carries).drop_front(count)))
        arguments[position] = carry;
      runOnRows(carries[0], body, arguments);
      Tensors next;
      for (auto [position, value] : llvm::enumerate(yieldedBy(body))) {
        // A row that is done keeps its carries. Masked updates see to that by themselves.
        const bool isKept =
            isStacked(body.getArgument(position)) && chains.targetOf(op.getResult(position));
        next.push_back(isKept ? lookUp(value)
                              : selectRows(carries[0], withRows(value), carries[position]));
      }
      return join(any(next[0]), next, lookUp(pick(yieldedBy(body), shared)));
    });
    define(op.getResults(), ArrayRef(results).take_front(count));
  }

  //===--- Extents that are known only at run time ---===//

  /// Whether `op` is the same for all rows, and may fail or never end. With no rows it must not
  /// run.
  bool needsRow(Operation *op) const {
    if (isa<WhileOp>(op))
      return !isStacked(op->getResult(0));
    return isa<CheckOp, CallOp>(op) && !isPure(op) && !isObserver(op) &&
           positionsOf(op->getOperands(), stacked).empty();
  }

  Tensor zerosFor(Value value) const {
    return constant(b, 0, {shapeOf(newTypeOf(value)), specOf(value).dtype});
  }

  void runIfAnyRow(Operation *op) {
    const llvm::SaveAndRestore hasRows(mayHaveNoRows, false);
    const auto branch = [&](unsigned region, const Tensors &) {
      if (region > 0)
        return llvm::map_to_vector<4>(op->getResults(), [&](Value each) { return zerosFor(each); });
      vectorize(op);
      return lookUp(op->getResults());
    };
    define(op->getResults(),
           createControl(b, core::Control::Kind::Cond, 0, {0 < extentValue(b, size)}, branch));
  }

  /// The rows have different extents in `op`, so it runs for one after another, and only for those
  /// that are active. Each writes its own row of the carries. An array that `op` updates is a carry
  /// from the start, so the other rows stay as they are.
  void loopOverRows(WithExtentsOp op) {
    requireSeparateRows(op);
    Tensors initial;
    DenseMap<Value, unsigned> carryOf;
    for (const Value result : op.getResults()) {
      const Value target = updatedBy(result);
      carryOf.try_emplace(target, initial.size());
      initial.push_back(target ? lookUp(target) : zerosFor(result));
    }
    const auto runRow = [&](Tensor index, const Tensors &carries) {
      Cloner row(b);
      for (const Value input : captures.inputsOf(op)) {
        const Tensor all = carryOf.contains(input) ? carries[carryOf.at(input)] : lookUp(input);
        row.define(input, isStacked(input) ? all.row(index) : all);
      }
      // With the write inside the region, an update of a row can become one of its carry.
      return withExtents(b, op.getSymbols(), row.lookUp(op.getInputs()), [&] {
        Tensors results = row.call(bodyOf(op), {});
        for (auto [result, carry] : llvm::zip_equal(results, carries))
          result = carry.withRow(index, result);
        return results;
      });
    };
    const auto iteration = [&](unsigned, Tensors carries) {
      const Tensor index = carries.pop_back_val();
      if (!mask)
        return runRow(index, carries);
      return createControl(b, core::Control::Kind::Cond, 0, {mask->rows().row(index)},
                           [&](unsigned region, const Tensors &) {
                             return region == 0 ? runRow(index, carries) : carries;
                           });
    };
    define(op.getResults(), createControl(b, core::Control::Kind::For, size, initial, iteration));
  }

  static void requireSeparateRows(WithExtentsOp op) {
    if (llvm::any_of(op.getResults(), escapes))
      core::fail<Error>("needs results of one shape for all rows, but the extent of one depends on "
                        "the row; reduce it, or write it into an array of a fixed size");
    const auto callsOut = [&](RecurOp call) {
      return op->isAncestor(call.getCallee()) ? WalkResult::advance() : WalkResult::interrupt();
    };
    if (op.walk(callsOut).wasInterrupted())
      core::fail<Error>("a custom rule calls its own function on what it computes with an extent "
                        "that depends on the row; call it on the arguments, or use map_fn");
  }

  Extent size;
  bool mayHaveNoRows;
  const ValueSet stacked, tangents;
  UpdateChains chains;
  /// That of the innermost region which not all rows enter.
  Mask *mask = nullptr;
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
    const auto given = dyn_cast_if_present<ExtentAttr>(function->removeAttr(kRowsAttribute));
    const Extent count = given ? given.getValue() : size.getValue();
    core::checkSpec("the rows", {count, bool_});
    ImplicitLocOpBuilder builder(function.getLoc(), function.front().getTerminator());
    const auto rows = pick(function.getArguments(), *arguments);
    Vectorizer vectorizer(builder, function, rows, count);
    const SmallVector<Operation *> ops = opsOf(function);
    const unsigned arity = function.getNumArguments();
    // The new ops are built beside the old ones, from new arguments, and the old ones go last.
    for (Value argument : llvm::to_vector(function.getArguments())) {
      const Type type = vectorizer.newTypeOf(argument);
      vectorizer.define(argument,
                        Tensor(builder, function.front().addArgument(type, argument.getLoc())));
    }

    Tensors results;
    if (count == 0) {
      // With no rows nothing runs, and so nothing fails. Nor is any extent computed.
      for (Value result : resultsOf(function)) {
        Shape shape = 0;
        for (const Extent extent : shapeOf(result).extents())
          shape.push_back(escapes(result) && core::isComputed(extent) ? 0 : extent);
        results.push_back(constant(builder, 0, {shape, specOf(result).dtype}));
      }
    } else {
      for (Operation *op : ops)
        vectorizer.vectorize(op);
      for (Value result : resultsOf(function))
        results.push_back(vectorizer.withRows(result));
    }
    function.front().getTerminator()->setOperands({});
    eraseOps(ops);
    function.front().eraseArguments(0, arity);
    setResults(function, valuesOf(results));
    return success();
  }
};

} // namespace
} // namespace tnp::nd
