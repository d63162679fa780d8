// Copies the ops that follow a custom op, once for each of a probe's alternatives.
#include "NDArray/Transforms/Probes.h"

#include "Core/Assert.h"
#include "Core/Conditions.h"
#include "Core/RuleOps.h"
#include "NDArray/IR/Calls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tnp::nd {
namespace {

/// A probe copies about this many ops at most, so that many calls in one program do not each copy
/// all the rest of it. A basis is summed over long before that.
constexpr size_t kMaxCopiedOps = 256;

bool isFloat(Value value) { return core::isInexact(specOf(value).dtype); }

/// The forward slice of a call's results, within its block.
///
/// It may end anywhere: if nothing that leaves the slice depends on the choice, no target does.
/// Integers and bools have no derivative, so they keep their values and are no part of it.
class Slice {
public:
  Slice(CustomOp call, ValueRange targets) : call(call) {
    Block &block = *call->getBlock();
    const ValueRange ends =
        isa<func::FuncOp>(block.getParentOp()) ? targets : ValueRange(yieldedBy(block));
    // What follows the last end cannot reach one. In a function, the derivative is growing there.
    Operation *last = call;
    for (const Value end : ends)
      if (Operation *op = end.getDefiningOp();
          op && op->getBlock() == &block && last->isBeforeInBlock(op))
        last = op;
    for (Operation &op : llvm::make_range(block.begin(), std::next(last->getIterator()))) {
      // A function that is called twice on one operand makes one choice.
      if (isa<CustomOp>(op) && llvm::equal(op.getOperands(), call->getOperands()) &&
          llvm::equal(op.getResultTypes(), call->getResultTypes()))
        calls.push_back(&op);
      else if (!tryToAdd(&op))
        continue;
      members.insert_range(llvm::make_filter_range(ValueRange(op.getResults()), isFloat));
    }
    addExits(ends);
    llvm::sort(support, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  }

  SmallVector<Operation *> calls, ops;
  /// The ops from the call on that `ops` need, and that are the same for both alternatives.
  SmallVector<Operation *> support;
  /// The members that are targets, or that ops outside the slice use.
  SetVector<Value> exits;

private:
  SmallVector<Value> inputsOf(Operation *op) {
    return llvm::to_vector(llvm::concat<const Value>(SmallVector<Value>(op->getOperands()),
                                                     llvm::to_vector(captures.of(op))));
  }

  void addExits(ValueRange values) {
    for (const Value value : values)
      if (members.contains(value))
        exits.insert(value);
  }

  /// On made-up values a `while` may never end, a callback may fail, and no effect must happen.
  static bool canRunAgain(Operation *op) {
    return !hasForeignEffect(op) && !hasFallibleCall(op) &&
           !op->walk([](WhileOp) { return WalkResult::interrupt(); }).wasInterrupted();
  }

  bool tryToAdd(Operation *op) {
    if (llvm::none_of(op->getResults(), isFloat) || !usesAny(op, members, captures))
      return false;
    const SmallVector<Value> inputs = inputsOf(op);
    if (!canRunAgain(op) || isFull() || !llvm::all_of(inputs, [&](Value input) {
          return members.contains(input) || tryToSupport(input);
        })) {
      addExits(inputs);
      return false;
    }
    ops.push_back(op);
    return true;
  }

  bool isFull() const { return ops.size() + visited.size() >= kMaxCopiedOps; }

  /// The probe comes before the call, so the true value of anything later is computed once more.
  bool tryToSupport(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || op->getBlock() != call->getBlock() || op->isBeforeInBlock(call))
      return true;
    if (const auto found = visited.find(op); found != visited.end())
      return found->second;
    if (isFull())
      return false;
    visited[op] = false;
    if (!canRunAgain(op) || !llvm::all_of(inputsOf(op), [&](Value x) { return tryToSupport(x); }))
      return false;
    support.push_back(op);
    return visited[op] = true;
  }

  Operation *call;
  ValueSet members;
  /// Whether each op that was asked for is in `support`.
  DenseMap<Operation *, bool> visited;
  Captures captures;
};

/// A made-up value must raise nothing, and a true one is checked where it is really computed.
void copyWithoutChecks(Cloner &cloner, ArrayRef<Operation *> ops) {
  for (Operation *op : ops)
    cloner.copy(op)->walk([](CheckOp check) { check.erase(); });
}

Tensor largest(Tensor x) {
  using core::Opcode;
  x = core::isComplex(x.dtype())
          ? x.apply(core::Part{false}).apply(Opcode::Hypot, x.apply(core::Part{true}))
          : x.apply(Opcode::Abs);
  return x.apply(core::Reduce{core::Combiner::Max, core::range(0, x.rank()), x.dtype()});
}

/// Whether `a` and `b`, which come from results of `source`, differ in the first half of their
/// digits.
Tensor differ(Tensor a, Tensor b, DType source) {
  const int digits = std::min(core::infoOf(source).digits, core::infoOf(a.dtype()).digits);
  return largest(a) * std::exp2(-digits / 2.0) < largest(a - b);
}

} // namespace

bool isProbe(Operation *op) {
  return isa<CustomOp>(op) && numberOf(cast<ControlOp>(op)) == core::kChoiceProbe;
}

void answerProbe(Operation *probe, CustomOp call, const Cloner &primals, ValueRange targets,
                 ImplicitLocOpBuilder &b) {
  const size_t count = call.getNumResults();
  TNP_ASSERT(probe->getNumResults() == 1 + 2 * count,
             "a probe gives its answer, and two alternatives for each result of the call");
  const Slice slice(call, targets);
  const OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(probe);
  const Tensors operands = tensorsOf(b, probe->getOperands());
  const Tensor hasChoice = operands[0];

  const auto dependsOnChoice = [&] {
    const Tensors proposed = Cloner(b).call(bodyOf(probe), operands);
    Cloner common = primals;
    copyWithoutChecks(common, slice.support);
    const auto exitsFor = [&](size_t alternative) {
      Cloner cloner = common;
      for (Operation *each : slice.calls)
        cloner.define(each->getResults(), ArrayRef(proposed).slice(1 + alternative * count, count));
      copyWithoutChecks(cloner, slice.ops);
      return cloner.lookUp(slice.exits.getArrayRef());
    };
    const Tensors first = exitsFor(0), second = exitsFor(1);
    Tensor any = constant(b, false, {{}, bool_});
    for (auto [one, other] : llvm::zip_equal(first, second))
      if (!core::surelyEmpty(one.shape()))
        any = any.apply(core::Opcode::BitwiseOr, differ(one, other, proposed[1].dtype()));
    return any;
  };
  // Under a map, each row has a `hasChoice`. The targets may mix the rows, so they share the
  // answer.
  const core::Dims rows = core::range(0, hasChoice.rank());
  const Tensor isNeeded = hasChoice.apply(core::Reduce{core::Combiner::Max, rows, bool_});
  const Tensor answer = createControl(
      b, core::Control::Kind::Cond, 0, {isNeeded}, [&](unsigned region, const Tensors &) {
        return Tensors{region == 0 ? dependsOnChoice() : isNeeded.filledWith(false)};
      })[0];
  probe->getResult(0).replaceAllUsesWith(answer.repeatAlong(rows, hasChoice.shape()).value());
  probe->erase();
}

} // namespace tnp::nd
