// Sizes the stacks of the log, fills them, and empties them again.
#include "NDArray/Transforms/UndoLog.h"

#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {

static Spec entryOf(UpdateNest::Source source) {
  if (isa<Value>(source))
    return specOf(cast<Value>(source));
  auto scatter = dyn_cast<ScatterOp>(cast<Operation *>(source));
  return scatter ? specOf(scatter.getUpdates()) : Spec{{}, int64};
}

/// The extents of an entry, and the iterations of each loop around it. Nothing under a `while`.
static std::optional<Shape> factorsOf(UpdateNest::Source source, Operation *root) {
  Shape factors = entryOf(source).shape;
  Operation *op = isa<Value>(source) ? cast<Value>(source).getParentBlock()->getParentOp()
                                     : cast<Operation *>(source)->getParentOp();
  for (; root->isAncestor(op); op = op->getParentOp())
    if (auto loop = dyn_cast<ForOp>(op))
      factors.push_back(loop.getNumber());
    else if (isa<WhileOp>(op))
      return std::nullopt;
  return factors;
}

/// Code that cannot allocate reserves this much.
static int64_t boundOf(const std::optional<Shape> &factors) {
  if (!factors)
    return core::kMaxExtent;
  double bound = 1;
  for (const Extent factor : factors->extents())
    bound = std::clamp<double>(bound * maxOf(factor), 0, core::kMaxExtent);
  return static_cast<int64_t>(bound);
}

//===--- Recording ---===//

Tensors UndoLog::runKnownPart(const Tensors &carried,
                              function_ref<void(size_t, Tensor, Tensors &)> change) {
  return nest.copyKnownPart(b, cloner, carried, [&](Source source, Tensor entry, Tensors &all) {
    if (const auto found = numbers.find(source); found != numbers.end())
      change(found->second, entry, all);
  });
}

Tensors UndoLog::record(size_t &nextSymbol, function_ref<Tensors()> backward) {
  Symbols inner;
  nest.root->walk([&](WithExtentsOp op) { llvm::append_range(inner, symbolsBoundBy(op)); });
  // A stack has just the size of its entries. Where that depends on what the nest computes, a first
  // run adds them up. Mostly all but its integers are dead code.
  SmallVector<Spec> specs;
  SmallVector<unsigned> counted;
  Shape symbols;
  for (const Source source : plan.logged) {
    const Spec entry = entryOf(source);
    const std::optional<Shape> factors = factorsOf(source, nest.root);
    const bool isCounted = !factors || mentions(*factors, inner);
    if (isCounted) {
      counted.push_back(specs.size());
      symbols.push_back(core::computedSymbol(nextSymbol++, 0, boundOf(factors)));
    }
    // The body of a loop that never runs must be valid too, so there is room for one more.
    const Extent total = isCounted ? symbols.extents().back() : factors->product(),
                 spare = mentions(entry.shape, inner) ? 0 : entry.shape.product();
    numbers[source] = specs.size();
    specs.push_back({total + spare, entry.dtype});
  }

  const size_t count = specs.size();
  const Tensors empty(count, constant(b, 0, {{}, int64}));
  const auto advance = [&](size_t stack, Tensor entry, Tensors &carried) {
    carried[stack] = carried[stack] + extentValue(b, entry.shape().product());
  };
  const auto push = [&](size_t stack, Tensor entry, Tensors &carried) {
    carried[count + stack] =
        carried[count + stack].apply(core::Scatter{core::Update::Set, 0, true},
                                     {entry.reshape(entry.shape().product()), carried[stack]});
    advance(stack, entry, carried);
  };
  const auto fillAndEmpty = [&] {
    Tensors carried = empty;
    for (const Spec &spec : specs)
      carried.push_back(constant(b, 0, spec));
    carried = runKnownPart(carried, push);
    tops.assign(ArrayRef(carried).take_front(count));
    stacks.assign(ArrayRef(carried).drop_front(count));
    const auto last = pick(nest.root->getResults(), nest.statesOf(nest.root));
    states.define(last, cloner.lookUp(last));
    return backward();
  };
  return counted.empty()
             ? fillAndEmpty()
             : withExtents(b, symbols, pick(runKnownPart(empty, advance), counted), fillAndEmpty);
}

//===--- Undoing ---===//

Tensor UndoLog::pop(Source source) {
  const size_t stack = numbers.at(source);
  const Shape shape = entryOf(source).shape;
  tops[stack] = tops[stack] - extentValue(b, shape.product());
  return stacks[stack].apply(core::Gather{0, shape.product(), true}, tops[stack]).reshape(shape);
}

void UndoLog::fetch(Value value, Block *block) {
  if (numbers.contains(value)) {
    // If it is from an outer block, that has popped it already.
    if (value.getParentBlock() == block)
      cloner.define(value, pop(value));
    if (plan.lastStates.contains(value))
      states.define(value, cloner.lookUp(value));
  } else if (nest.states.contains(value)) {
    cloner.define(value, states.lookUp(value));
  } else {
    cloner.copy(value.getDefiningOp());
  }
}

void UndoLog::rewindTo(Operation *op) {
  for (const Value value : plan.needs.lookup(op))
    fetch(value, op->getBlock());
  auto scatter = dyn_cast<ScatterOp>(op);
  if (!scatter || !nest.isUpdate(op))
    return;
  // Windows that overlap hold the same old elements there, so their order does not matter.
  const core::Scatter restore{core::Update::Set, dimsOf(scatter.getAxes()), scatter.getUnique()};
  states.define(scatter.getInput(),
                states.lookUp(scatter.getResult())
                    .apply(restore, join(pop(op), cloner.lookUp(scatter.getStarts()))));
}

/// The states and the tops of the stacks pass through the new op, after its `carries`.
Tensors UndoLog::reverse(ControlOp op, size_t sums, const Tensors &carries, RegionVisitor visit) {
  const SmallVector<unsigned> positions = nest.statesOf(op);
  const auto results = pick(op->getResults(), positions);
  UpdateChains chains(UpdateChains::Scatters::All);
  const auto targets =
      llvm::map_to_vector<4>(results, [&](Value result) { return chains.targetOf(result); });
  const auto takeStates = [&](Tensors &all) {
    tops.assign(ArrayRef(all).take_back(tops.size()));
    Tensors taken(ArrayRef(all).drop_back(tops.size()).take_back(positions.size()));
    all.pop_back_n(tops.size() + positions.size());
    return taken;
  };
  const auto region = [&](Block &body, Tensors incoming) {
    states.define(pick(yieldedBy(body), positions), takeStates(incoming));
    const Tensors outgoing = visit(body, incoming);
    const auto first = op.isLoop() ? pick(body.getArguments(), positions) : targets;
    return join(outgoing, states.lookUp(first), tops);
  };

  const Tensor iterations = isa<WhileOp>(op) ? pop(op.getOperation()) : Tensor();
  Tensors all = join(carries, states.lookUp(results), tops);
  if (iterations) {
    all = whileLoop(0 < iterations, join(all, iterations), [&](Tensors incoming) {
      const Tensor left = incoming.pop_back_val() - 1;
      const Tensors outgoing = region(bodyOf(op), incoming);
      return join(0 < left, outgoing, left);
    });
    all.pop_back();
  } else {
    all = reverseRegions(b, cloner, op, sums, all, region);
  }
  const Tensors restored = takeStates(all);
  for (auto [result, target, state] : llvm::zip_equal(results, targets, restored))
    if (!plan.lastStates.contains(result))
      states.define(target, state);
  return all;
}

} // namespace tnp::nd
