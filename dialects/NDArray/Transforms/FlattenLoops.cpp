// Cuts the nest into a control-flow graph of phases, gives each value that lives from one phase to
// another a slot, and emits the graph as a state machine whose carries are the slots.
#include "NDArray/Transforms/FlattenLoops.h"

#include "Core/Assert.h"
#include "NDArray/Transforms/Cloner.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/UpdateChains.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tnp::nd {
namespace {
using Kind = core::Control::Kind;

/// A basic block of the graph: a run of ops that are copied as they are.
struct Phase {
  llvm::iterator_range<Block::iterator> ops;
  /// The op after them, which picks the next phase: one that is taken apart, or its terminator.
  Operation *branch;
  /// The values that it takes from their slots, and those that a later phase may take.
  SetVector<Value> liveIn = {}, liveOut = {};
};

/// The op that `branch` enters or leaves.
Operation *controlOf(Operation *branch) {
  return isa<YieldOp>(branch) ? branch->getParentOp() : branch;
}

/// The values that `branch` defines for the next phase. A loop's index counts as one more carry.
ValueRange definedBy(Operation *branch) {
  Operation *op = controlOf(branch);
  if (isa<LoopLikeOpInterface>(op))
    return bodyOf(op).getArguments();
  return op == branch ? ValueRange() : op->getResults();
}

class Flattener {
public:
  Flattener(LoopLikeOpInterface root, const ValueSet &linear) : root(root), linear(linear) {
    // All that leads to a `while` is taken apart.
    nest.insert(root);
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<WhileOp>(op))
        for (Operation *around = op; nest.insert(around).second;)
          around = around->getParentOp();
      return staysWhole(op) ? WalkResult::skip() : WalkResult::advance();
    });
    cut(bodyOf(root));
    firstAfter[root] = phases.size();
    findLiveValues();
    while (!assignSlots())
      slots.clear();
  }

  void rewrite() {
    ImplicitLocOpBuilder b(root.getLoc(), root);
    // No phase reads a slot before another has written it.
    Tensors state = llvm::map_to_vector<4>(
        slots, [&](const auto &slot) { return constant(b, 0, specOf(slot.first)); });
    for (auto [carry, initial] : llvm::zip_equal(root.getRegionIterArgs(), root.getInits()))
      state[slots.lookup(carry)] = {b, initial};
    const Tensor done = constant(b, phases.size(), {{}, int64});
    const Tensor go = isa<WhileOp>(root) ? state[slots.lookup(root.getRegionIterArgs()[0])]
                                         : 0 < extentValue(b, numberOf(cast<ControlOp>(*root)));
    state.push_back(select(go, 0, done));

    state = whileLoop(go, state, [&](Tensors carries) {
      for (const size_t number : llvm::seq(phases.size()))
        carries = createControl(b, Kind::Cond, 0, {carries.back() == static_cast<double>(number)},
                                [&](unsigned region, const Tensors &) {
                                  return region == 0 ? emit(b, phases[number], carries) : carries;
                                });
      return join(carries.back() < done, carries);
    });
    for (auto [result, carry] : llvm::zip_equal(root->getResults(), root.getRegionIterArgs()))
      result.replaceAllUsesWith(state[slots.lookup(carry)].value());
    eraseOps({root.getOperation()});
  }

private:
  //===--- The graph ---===//

  /// Appends the phases of `block`, in the order in which they are written.
  void cut(Block &block) {
    firstIn[&block] = phases.size();
    Block::iterator begin = block.begin();
    for (Operation &op : block) {
      if (!nest.contains(&op) && !isa<YieldOp>(op))
        continue;
      phases.push_back({{begin, op.getIterator()}, &op});
      for (Region &region : op.getRegions())
        cut(region.front());
      firstAfter[&op] = phases.size();
      begin = std::next(op.getIterator());
    }
  }

  /// The phase that follows if the branch's condition holds, and then the one if it does not.
  SmallVector<size_t, 2> nextPhases(Operation *branch) const {
    Operation *op = controlOf(branch);
    if (isa<LoopLikeOpInterface>(op))
      return {firstIn.at(&bodyOf(op)), firstAfter.at(op)};
    if (op != branch)
      return {firstAfter.at(op)};
    return llvm::map_to_vector<2>(op->getRegions(),
                                  [&](Region &region) { return firstIn.at(&region.front()); });
  }

  //===--- The slots ---===//

  bool isInside(Value value) const {
    return root->getRegion(0).isAncestor(value.getParentRegion());
  }

  /// A phase makes these again, since a slot would hold a copy of all that a view shows.
  static bool isRematerialized(Value value) {
    return hasTrait<View, OpTrait::ConstantLike>(value.getDefiningOp());
  }

  /// What is kept for a phase that uses `value`; or null if that needs nothing. The results of a
  /// loop are its last carries.
  Value keptFor(Value value) const {
    if (!isInside(value) || value.getDefiningOp<ConstantOp>())
      return {};
    if (isRematerialized(value))
      return keptFor(value.getDefiningOp()->getOperand(0));
    auto loop = value.getDefiningOp<LoopLikeOpInterface>();
    return loop && nest.contains(loop)
               ? loop.getRegionIterArgs()[cast<OpResult>(value).getResultNumber()]
               : value;
  }

  /// The usual backward data-flow analysis.
  void findLiveValues() {
    SmallVector<ValueSet> defined(phases.size());
    Captures captures;
    for (auto [phase, own] : llvm::zip_equal(phases, defined)) {
      SmallVector<Value> used = phase.branch->getOperands();
      if (auto loop = dyn_cast<ForOp>(controlOf(phase.branch)); loop && loop != phase.branch)
        used.push_back(loop.getInductionVar());
      for (Operation &op : phase.ops) {
        used.append(captures.inputsOf(&op));
        own.insert_range(op.getResults());
      }
      for (const Value value : used)
        if (const Value kept = keptFor(value); kept && !own.contains(kept))
          phase.liveIn.insert(kept);
      own.insert_range(definedBy(phase.branch));
    }
    phases.back().liveOut.insert_range(root.getRegionIterArgs());
    for (bool changed = true; std::exchange(changed, false);)
      for (auto [phase, own] : llvm::reverse(llvm::zip_equal(phases, defined))) {
        for (const size_t next : nextPhases(phase.branch))
          if (next < phases.size())
            phase.liveOut.insert_range(phases[next].liveIn);
        for (const Value value : phase.liveOut)
          changed |= !own.contains(value) && phase.liveIn.insert(value);
      }
  }

  /// Two links of one chain of updates cannot share a slot while both are live. On finding such a
  /// pair, this starts a new chain at one of them and returns false.
  bool assignSlots() {
    for (const Phase &phase : phases) {
      DenseMap<Value, Value> holders;
      for (const Value value : phase.liveOut) {
        const Value slot = slotOf(value);
        if (const auto [holder, isFree] = holders.try_emplace(slot, value); !isFree) {
          chainStarts.insert(value == slot ? holder->second : value);
          return false;
        }
        slots.try_emplace(slot, slots.size());
      }
    }
    return true;
  }

  /// The first array in the chain of updates that leads to `value`. It names the slot.
  Value slotOf(Value value) {
    Value earlier = chains.targetOf(value);
    // A carry of an inner loop continues the chain of its initial value, if its result does.
    if (auto carry = dyn_cast<BlockArgument>(value);
        carry && carry.getArgNumber() < ownerOf(carry)->getNumResults())
      earlier = chains.targetOf(ownerOf(carry)->getResult(carry.getArgNumber()));
    const bool continues = earlier && !chainStarts.contains(value) && isInside(earlier) &&
                           !isRematerialized(earlier) &&
                           linear.contains(earlier) == linear.contains(value);
    return continues ? slotOf(keptFor(earlier)) : value;
  }

  //===--- The state machine ---===//

  /// Copies the ops of `phase`. Takes and returns the slots, and then the number of a phase.
  Tensors emit(ImplicitLocOpBuilder &b, const Phase &phase, Tensors state) {
    Cloner cloner(b);
    for (const Value value : phase.liveIn) {
      TNP_ASSERT(slots.contains(slotOf(value)), "what is live into a phase is live out of another");
      cloner.define(value, state[slots.lookup(slotOf(value))]);
    }
    Captures captures;
    for (Operation &op : phase.ops) {
      for (const Value input : captures.inputsOf(&op))
        bringIn(cloner, input);
      cloner.copy(&op);
    }
    for (const Value operand : phase.branch->getOperands())
      bringIn(cloner, operand);

    Tensors passed = cloner.lookUp(phase.branch->getOperands());
    Tensor condition = passed.empty() ? Tensor() : passed[0];
    if (auto loop = dyn_cast<ForOp>(controlOf(phase.branch))) {
      passed.push_back(loop == phase.branch ? constant(b, 0, {{}, int64})
                                            : cloner.lookUp(loop.getInductionVar()) + 1);
      condition = passed.back() < extentValue(b, numberOf(loop));
    }
    const ValueRange receivers = definedBy(phase.branch);
    cloner.define(receivers, ArrayRef(passed).take_front(receivers.size()));
    for (const Value value : phase.liveOut)
      state[slots.lookup(slotOf(value))] = cloner.lookUp(value);

    const auto next = llvm::map_to_vector<2>(
        nextPhases(phase.branch), [&](size_t number) { return state.back().filledWith(number); });
    state.back() = next.size() == 1 ? next[0] : select(condition, next[0], next[1]);
    return state;
  }

  /// Gives `value` a stand-in, if an earlier phase has defined it and no slot holds it by its name.
  void bringIn(Cloner &cloner, Value value) const {
    if (!isInside(value) || cloner.lookUp(value).value() != value)
      return;
    if (!isRematerialized(value))
      return cloner.define(value, cloner.lookUp(keptFor(value)));
    for (const Value operand : value.getDefiningOp()->getOperands())
      bringIn(cloner, operand);
    cloner.copy(value.getDefiningOp());
  }

  LoopLikeOpInterface root;
  const ValueSet &linear;
  /// The ops that are taken apart.
  DenseSet<Operation *> nest;
  SmallVector<Phase, 0> phases;
  /// Positions among `phases`. The one past them all means that the nest is done.
  DenseMap<Block *, size_t> firstIn;
  DenseMap<Operation *, size_t> firstAfter;
  UpdateChains chains;
  ValueSet chainStarts;
  /// The position of each slot among the carries.
  llvm::MapVector<Value, size_t> slots;
};

} // namespace

void flattenLoops(LoopLikeOpInterface loop, const ValueSet &linear) {
  Flattener(loop, linear).rewrite();
}

} // namespace tnp::nd
