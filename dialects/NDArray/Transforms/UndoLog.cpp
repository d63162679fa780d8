// The log has the structure of the code. A scatter's entries are its old windows and its starts. A
// `for` stacks those of its body, and a branch puts its operands before those of all its regions.
#include "NDArray/Transforms/UndoLog.h"

#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/Residuals.h"
#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {

using Specs = SmallVector<Spec>;

/// Adds `result` to `links`, and the results of all updates in its op that lead to it.
static void collectLinks(OpResult result, UpdateChains &chains, ValueSet &links) {
  links.insert(result);
  for (Region &region : result.getOwner()->getRegions())
    for (Value link = yieldedBy(region.front())[result.getResultNumber()];
         link.getParentRegion() == &region && isa<OpResult>(link); link = chains.targetOf(link))
      collectLinks(cast<OpResult>(link), chains, links);
}

static bool isUpdate(Operation *op, const ValueSet &links) {
  return !positionsOf(op->getResults(), links).empty();
}

static std::optional<Specs> entriesOf(Operation *op, const ValueSet &links);

/// The types of the entries that one run of `body` makes; or nothing if they have no bound.
static std::optional<Specs> entriesOf(Block &body, const ValueSet &links) {
  Specs all;
  for (Operation &op : body) {
    const std::optional<Specs> own = isUpdate(&op, links) ? entriesOf(&op, links) : Specs();
    if (!own)
      return std::nullopt;
    all.append(*own);
  }
  return all;
}

static std::optional<Specs> entriesOf(Operation *op, const ValueSet &links) {
  if (isa<ScatterOp>(op))
    return llvm::map_to_vector(op->getOperands().drop_front(), specOf);
  if (isa<WhileOp>(op))
    return std::nullopt;
  Specs all = isa<ForOp>(op) ? Specs() : llvm::map_to_vector(op->getOperands(), specOf);
  for (Region &region : op->getRegions()) {
    const std::optional<Specs> inner = entriesOf(region.front(), links);
    if (!inner)
      return std::nullopt;
    for (const Spec &spec : *inner) {
      const std::optional<Spec> kept = residualOf(spec, cast<ControlOp>(op));
      if (!kept)
        return std::nullopt;
      all.push_back(*kept);
    }
  }
  return all;
}

/// The same for a part of a loop that has an `undoCostOf`.
static Specs knownEntriesOf(auto &&part, const ValueSet &links) {
  return entriesOf(part, links).value();
}

std::optional<double> undoCostOf(ForOp loop, unsigned position) {
  UpdateChains chains;
  if (!chains.targetOf(loop.getResult(position)))
    return std::nullopt;
  ValueSet links;
  collectLinks(loop->getOpResult(position), chains, links);
  const std::optional<Specs> entries = entriesOf(bodyOf(loop), links);
  if (!entries)
    return std::nullopt;
  double elements = 0;
  for (const Spec &spec : *entries)
    elements += wholeSize(spec.shape);
  return elements;
}

UndoLog::UndoLog(ImplicitLocOpBuilder &builder, Cloner &cloner, ForOp loop,
                 ArrayRef<unsigned> positions, const ValueSet &linear)
    : b(builder), cloner(cloner), loop(loop), linear(linear) {
  UpdateChains chains;
  for (const unsigned position : positions)
    collectLinks(loop->getOpResult(position), chains, links);
  log = recordLoop(loop, positions);
  lastCarries = cloner.lookUp(pick(loop.getResults(), positions));
}

Tensors UndoLog::undo(Tensor index, const Tensors &after) {
  return undoIteration(loop, index, after, log);
}

//===--- Recording ---===//

Tensors UndoLog::recordOps(Block &body) {
  Tensors entries;
  for (Operation &op : body.without_terminator()) {
    if (usesAny(&op, linear, captures) || !positionsOf(op.getResults(), linear).empty())
      continue;
    if (!isUpdate(&op, links))
      cloner.copy(&op);
    else if (auto scatter = dyn_cast<ScatterOp>(op))
      entries.append(recordScatter(scatter));
    else if (auto inner = dyn_cast<ForOp>(op))
      entries.append(recordLoop(inner, llvm::to_vector(llvm::seq(op.getNumResults()))));
    else
      entries.append(recordBranch(cast<ControlOp>(op)));
  }
  return entries;
}

Tensors UndoLog::recordScatter(ScatterOp op) {
  const Tensors starts = cloner.lookUp(op.getStarts());
  const Tensor old = cloner.lookUp(op.getInput()).apply(gatherOf(op), starts);
  cloner.copy(op);
  return join(old, starts);
}

/// The copy has only the carries at `carried`, and then the stacks.
Tensors UndoLog::recordLoop(ForOp op, ArrayRef<unsigned> carried) {
  Block &body = bodyOf(op);
  Tensors inputs = cloner.lookUp(pick(op.getInputs(), carried));
  for (const Spec &stack : knownEntriesOf(op.getOperation(), links))
    inputs.push_back(constant(b, 0, stack));
  const Tensors results = createLike(b, op, inputs, [&](unsigned, Tensors carries) {
    const Tensor index = carries.pop_back_val();
    cloner.define(op.getInductionVar(), index);
    cloner.define(pick(body.getArguments(), carried), ArrayRef(carries).take_front(carried.size()));
    const Tensors entries = recordOps(body);
    Tensors next = cloner.lookUp(pick(yieldedBy(body), carried));
    for (const Tensor entry : entries)
      next.push_back(carries[next.size()].withRow(index, entry));
    return next;
  });
  cloner.define(pick(op.getResults(), carried), ArrayRef(results).take_front(carried.size()));
  return Tensors(llvm::drop_begin(results, carried.size()));
}

Tensors UndoLog::recordBranch(ControlOp op) {
  const Tensors operands = cloner.lookUp(op->getOperands());
  const Tensors results = createLike(b, op, operands, [&](unsigned taken, const Tensors &) {
    const Tensors entries = recordOps(bodyOf(op, taken));
    Tensors yielded = cloner.lookUp(yieldedBy(bodyOf(op, taken)));
    for (Region &region : op->getRegions())
      for (auto [number, spec] : llvm::enumerate(knownEntriesOf(region.front(), links)))
        yielded.push_back(region.getRegionNumber() == taken ? padResidual(entries[number], op)
                                                            : constant(b, 0, spec));
    return yielded;
  });
  cloner.define(op->getResults(), ArrayRef(results).take_front(op->getNumResults()));
  return join(operands, ArrayRef(results).drop_front(op->getNumResults()));
}

//===--- Undoing ---===//

void UndoLog::undoOps(Block &body, ArrayRef<Tensor> entries) {
  for (Operation &op : llvm::reverse(body)) {
    if (!isUpdate(&op, links))
      continue;
    const ArrayRef<Tensor> own = entries.take_back(knownEntriesOf(&op, links).size());
    entries = entries.drop_back(own.size());
    if (auto scatter = dyn_cast<ScatterOp>(op))
      undoScatter(scatter, own);
    else if (auto inner = dyn_cast<ForOp>(op))
      undoLoop(inner, own);
    else
      undoBranch(cast<ControlOp>(op), own);
  }
}

/// Windows that overlap hold the same old elements there, so their order does not matter.
void UndoLog::undoScatter(ScatterOp op, ArrayRef<Tensor> entries) {
  const core::Scatter restore{core::Update::Set, dimsOf(op.getAxes()), op.getUnique()};
  states.define(op.getInput(), states.lookUp(op.getResult()).apply(restore, entries));
}

Tensors UndoLog::undoIteration(ForOp op, Tensor index, const Tensors &after,
                               ArrayRef<Tensor> stacks) {
  Block &body = bodyOf(op);
  const SmallVector<unsigned> updated = positionsOf(op.getResults(), links);
  states.define(pick(yieldedBy(body), updated), after);
  undoOps(body, llvm::map_to_vector(stacks, [&](Tensor stack) { return stack.row(index); }));
  return states.lookUp(pick(body.getArguments(), updated));
}

void UndoLog::undoLoop(ForOp op, ArrayRef<Tensor> stacks) {
  const SmallVector<unsigned> updated = positionsOf(op.getResults(), links);
  const auto iteration = [&](unsigned, Tensors carries) {
    const Tensor count = carries.pop_back_val();
    return undoIteration(op, extentValue(b, op.getNumber() - 1) - count, carries, stacks);
  };
  states.define(pick(op.getInputs(), updated),
                createLike(b, op, states.lookUp(pick(op.getResults(), updated)), iteration));
}

void UndoLog::undoBranch(ControlOp op, ArrayRef<Tensor> entries) {
  const SmallVector<unsigned> updated = positionsOf(op->getResults(), links);
  const Tensors after = states.lookUp(pick(op->getResults(), updated));
  UpdateChains chains;
  const auto targets = llvm::map_to_vector(pick(op->getResults(), updated),
                                           [&](Value result) { return chains.targetOf(result); });
  const Tensors operands(entries.take_front(op->getNumOperands()));
  entries = entries.drop_front(operands.size());
  // The regions are built in order, and each takes its own entries off the list.
  const auto region = [&](unsigned number, const Tensors &) {
    Block &body = bodyOf(op, number);
    Tensors own;
    for (const Spec &spec : knownEntriesOf(body, links))
      own.push_back(unpadResidual(entries[own.size()], spec.shape));
    entries = entries.drop_front(own.size());
    states.define(pick(yieldedBy(body), updated), after);
    undoOps(body, own);
    return states.lookUp(targets);
  };
  states.define(targets, createLike(b, op, operands, region));
}

} // namespace tnp::nd
