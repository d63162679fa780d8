// Follows the chains of updates from a loop's carries down through its regions.
#include "NDArray/Transforms/UpdateNest.h"

#include "NDArray/IR/Calls.h"
#include "NDArray/Transforms/UpdateChains.h"

using namespace mlir;

namespace tnp::nd {
namespace {

class StateFinder {
public:
  explicit StateFinder(UpdateNest &nest) : nest(nest) {}

  /// An array that is only written, as the output of a scan is, has no state to recover.
  void addCarriesOf(Operation *loop) {
    for (const OpResult result : loop->getResults())
      if (!nest.linear.contains(result) && chains.targetOf(result) && linksIn(result).size() > 1 &&
          isReadInside(result))
        add(result);
  }

private:
  /// The states that lead to `result` in the regions of its op.
  SmallVector<Value> linksIn(OpResult result) {
    SmallVector<Value> links;
    for (Region &region : result.getOwner()->getRegions())
      for (Value link = yieldedBy(region.front())[result.getResultNumber()];
           link && link.getParentRegion() == &region; link = chains.targetOf(link))
        links.push_back(link);
    return links;
  }

  bool isReadInside(OpResult result) {
    return llvm::any_of(linksIn(result), [&](Value link) {
      return !llvm::all_of(link.getUses(), passesThrough) ||
             (isa<OpResult>(link) && isReadInside(cast<OpResult>(link)));
    });
  }

  void add(Value state) {
    auto result = dyn_cast<OpResult>(state);
    if (!nest.states.insert(state).second || !result)
      return;
    for (const Value link : linksIn(result))
      add(link);
    if (isa<LoopLikeOpInterface>(result.getOwner()))
      addCarriesOf(result.getOwner());
  }

  UpdateNest &nest;
  UpdateChains chains{UpdateChains::Scatters::All};
};

struct KnownCopier {
  void note(UpdateNest::Source source, Tensor value) {
    if (observe)
      observe(source, value, carried);
  }

  void noteKnown(ValueRange values) {
    for (const Value value : values)
      if (!nest.linear.contains(value))
        note(value, cloner.lookUp(value));
  }

  void copyOps(Block &body) {
    noteKnown(body.getArguments());
    for (Operation &op : body.without_terminator()) {
      if (nest.contains(&op)) {
        copyControl(cast<ControlOp>(op));
      } else if (usesAny(&op, nest.linear, captures)) {
        continue;
      } else {
        if (auto scatter = dyn_cast<ScatterOp>(op); scatter && observe && nest.isUpdate(&op))
          note(&op, cloner.lookUp(scatter.getInput())
                        .apply(gatherOf(scatter), cloner.lookUp(scatter.getStarts())));
        cloner.copy(&op);
      }
      noteKnown(op.getResults());
    }
  }

  /// The copy has the known results, and then those that are `carried`.
  void copyControl(ControlOp op) {
    const SmallVector<unsigned> known = positionsOf(op->getResults(), nest.linear, false);
    const auto receive = [&](ValueRange values, ArrayRef<Tensor> all) {
      cloner.define(pick(values, known), all.take_front(known.size()));
      carried.assign(all.drop_front(known.size()));
    };
    const bool counts = observe && isa<WhileOp>(op);
    if (counts)
      carried.push_back(constant(b, 0, {{}, int64}));
    const Tensors before = carried;
    const Tensors inputs = op.isLoop() ? join(cloner.lookUp(pick(op->getOperands(), known)), before)
                                       : cloner.lookUp(op->getOperands());
    receive(op->getResults(), createLike(b, op, inputs, [&](unsigned region, Tensors arguments) {
              Block &body = bodyOf(op, region);
              if (isa<ForOp>(op))
                cloner.define(body.getArguments().back(), arguments.pop_back_val());
              if (op.isLoop())
                receive(body.getArguments(), arguments);
              else
                carried = before;
              copyOps(body);
              if (counts)
                carried.back() = carried.back() + 1;
              return join(cloner.lookUp(pick(yieldedBy(body), known)), carried);
            }));
    if (counts)
      note(op.getOperation(), carried.pop_back_val());
  }

  const UpdateNest &nest;
  ImplicitLocOpBuilder &b;
  Cloner &cloner;
  Tensors carried;
  UpdateNest::Observer observe;
  Captures captures = {};
};

template <class Op> bool holds(Operation *op) {
  return op->walk([](Op) { return WalkResult::interrupt(); }).wasInterrupted();
}

/// How often `op` runs in one iteration of `root`.
double runsOf(Operation *op, Operation *root) {
  double runs = 1;
  for (op = op->getParentOp(); op != root; op = op->getParentOp())
    if (auto loop = dyn_cast<ForOp>(op))
      runs *= wholeSize(loop.getNumber());
  return runs;
}

/// The most elements that one op in `root` takes from `array` in an iteration.
double largestReadOf(Value array, Operation *root) {
  double largest = 0;
  for (OpOperand &use : array.getUses()) {
    Operation *user = use.getOwner();
    if (passesThrough(use) || !root->isProperAncestor(user))
      continue;
    const bool isPartial = hasTrait<PartialRead>(user);
    largest = std::max(largest, hasTrait<InjectiveView>(user) && !isPartial
                                    ? largestReadOf(user->getResult(0), root)
                                    : runsOf(user, root) *
                                          elementsOf(isPartial ? user->getResult(0) : array));
  }
  return largest;
}

/// Whether the windows that are overwritten take much less room than what is read. Filling the log
/// runs the loop once more, which a small saving is not worth.
bool readsFarMoreThanItWrites(const UpdateNest &nest) {
  constexpr double kMinSaving = 8;
  double read = 0, written = 0;
  for (const Value state : nest.states) {
    read = std::max(read, largestReadOf(state, nest.root));
    if (auto update = state.getDefiningOp<ScatterOp>())
      written += runsOf(update, nest.root) * elementsOf(update.getUpdates());
  }
  return read > kMinSaving * written;
}

} // namespace

std::optional<UpdateNest> UpdateNest::of(Operation *op, const ValueSet &linear) {
  if (!isa<LoopLikeOpInterface>(op))
    return std::nullopt;
  UpdateNest nest{op, linear};
  StateFinder(nest).addCarriesOf(op);
  // A `while` of static shapes has checkpoints, and keeps those shapes. And the log takes further
  // runs of the loop, which no other process would take part in.
  if (nest.states.empty() ||
      (!holds<WithExtentsOp>(op) && (holds<WhileOp>(op) || !readsFarMoreThanItWrites(nest))) ||
      hasRepeatedEffect(op))
    return std::nullopt;
  return nest;
}

Tensors UpdateNest::copyKnownPart(ImplicitLocOpBuilder &b, Cloner &cloner, Tensors carried,
                                  Observer observe) const {
  KnownCopier copier{*this, b, cloner, std::move(carried), observe};
  copier.copyControl(cast<ControlOp>(root));
  return std::move(copier.carried);
}

} // namespace tnp::nd
