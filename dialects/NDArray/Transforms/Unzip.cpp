// The original op stays as the linear part, so that what is known to be linear stays valid.
#include "NDArray/Transforms/Unzip.h"

#include "Core/Assert.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Scopes.h"
#include "NDArray/Transforms/BlockWhile.h"
#include "NDArray/Transforms/BypassViews.h"
#include "NDArray/Transforms/UpdateNest.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::nd {

/// A smaller saving is not worth keeping anything from a checkpoint.
constexpr double kMinSaving = 2;

/// Whether `op` is a step from a mask to the list of its positions, which takes 8 bytes for each
/// bit.
static bool listsMask(Operation *op) {
  if (isa_and_present<SubtractOp>(op))
    return isa_and_present<CumulativeOp>(op->getOperand(0).getDefiningOp()) &&
           listsMask(op->getOperand(0).getDefiningOp());
  if (isa_and_present<CumulativeOp>(op)) {
    auto ones = op->getOperand(0).getDefiningOp<ConvertOp>();
    return ones && specOf(ones.getInput()).dtype == bool_;
  }
  // The length of the list stays with it, for `tnp-predicate-masked-ops` to see.
  return isa_and_present<ReduceOp>(op) &&
         llvm::any_of(op->getOperand(0).getUsers(), [](Operation *user) {
           return isa<ConvertOp>(user) && llvm::any_of(user->getUsers(), [](Operation *next) {
                    return isa<CumulativeOp>(next) && listsMask(next);
                  });
         });
}

/// Whether it is better to keep its operand, from which it costs little to make the result again.
static bool isFreeExpansion(Operation *op) {
  if (auto convert = dyn_cast_if_present<ConvertOp>(op))
    return itemsize(specOf(convert).dtype) >= itemsize(specOf(convert.getInput()).dtype);
  return (hasTrait<View>(op) && !hasTrait<PartialRead>(op)) || listsMask(op);
}

static bool isCheap(Operation *op) {
  // Even a slice of a fixed length, such as `x[i:i + 3]`, lies in a `with_extents`.
  if (isa<WithExtentsOp>(op))
    return llvm::all_of(bodyOf(op).without_terminator(),
                        [](Operation &inner) { return isa<CheckOp>(inner) || isCheap(&inner); });
  return (isa<PrimitiveOp>(op) && !isa<ScatterOp>(op) && !hasTrait<NonLocal>(op)) || listsMask(op);
}

namespace {

/// How the linear ops of one region get the known values that they read.
struct Needs {
  /// The known ops that run again.
  DenseSet<Operation *> rematerialized;
  /// The values that the known copy hands over.
  SmallVector<Value> residuals;
  /// What all of those read from above, and of the region's arguments.
  SetVector<Value> inputs;
};

class Unzipper {
public:
  Unzipper(const ValueSet &linear, bool hasEffects) : linear(linear), hasEffects(hasEffects) {}

  /// `block` may be in a region of `nest`.
  void unzipOps(Block &block, const UpdateNest *nest = nullptr) {
    for (ControlOp op : llvm::to_vector(block.getOps<ControlOp>())) {
      if (isa<AdjointOp>(op) || !isLinear(op))
        continue;
      const bool isInNest = nest && nest->contains(op);
      const std::optional<UpdateNest> own = isInNest ? std::nullopt : UpdateNest::of(op, linear);
      const UpdateNest *inner = isInNest ? nest : own ? &*own : nullptr;
      if (inner)
        undone.insert(op);
      // From the inside out, so that each op in a body is already wholly known or wholly linear.
      for (Region &region : op->getRegions())
        unzipOps(region.front(), inner);
      if (own)
        unzipNest(*own);
      else if (!isInNest)
        unzipOp(op, needsOf(op));
    }
  }

private:
  bool isLinear(Operation *op) { return usesAny(op, linear, captures); }

  //===--- What to keep ---===//

  /// Whether a `for` would stack a value of `region`, if something linear in its body needed it.
  bool isStacked(Region *region) const {
    for (Operation *op = region->getParentOp(); op && !undone.contains(op); op = op->getParentOp())
      if (isa<ForOp>(op))
        return true;
    return false;
  }

  /// Follows the known inputs of the linear ops backwards, as far as the values that are `kept`.
  Needs needsOf(Block &body, function_ref<bool(Value)> isKept) {
    Operation *parent = body.getParentOp();
    Needs needs;
    SetVector<Value> needed;
    for (Operation &op : body.without_terminator()) {
      // A region that is computed again repeats all its effects, whichever results it needs.
      // Another process that shares an effect may need other results, and must meet the same calls.
      const bool mustRun = hasEffects && !isa<ForOp>(parent) && hasRepeatedEffect(&op);
      if (isLinear(&op) || mustRun)
        needed.insert_range(captures.inputsOf(&op));
      if (!isLinear(&op) && mustRun)
        needs.rematerialized.insert(&op);
    }
    needed.insert_range(pick(yieldedBy(body), positionsOf(parent->getResults(), linear)));
    // Reversing a `while` runs it again, which takes its condition.
    if (isa<WhileOp>(parent))
      needed.insert(body.getArgument(0));

    // Each needed value is kept, or computed again from values that are then needed in turn.
    for (size_t next = 0; next < needed.size(); ++next) {
      Value value = needed[next];
      Operation *op = value.getDefiningOp();
      const bool isLocal = value.getParentBlock() == &body;
      if (linear.contains(value))
        continue;
      if (isLocal && isKept(value)) {
        needs.residuals.push_back(value);
      } else if (isLocal && op) {
        if (needs.rematerialized.insert(op).second)
          needed.insert_range(captures.inputsOf(op));
      } else {
        needs.inputs.insert(value);
        // A `while` keeps no carries, so it computes each one that it needs from the start.
        if (isLocal && isa<WhileOp>(parent))
          needed.insert(yieldedBy(body)[cast<BlockArgument>(value).getArgNumber()]);
      }
    }
    return needs;
  }

  /// What follows cheaply from the index and the invariants is computed again, which covers the
  /// inputs of a scan.
  Needs needsOfFor(Block &body) {
    ValueSet rematerializable{body.getArguments().back()};
    const auto isAvailable = [&](Value value) {
      return value.getParentBlock() != &body || rematerializable.contains(value);
    };
    for (Operation &op : body.without_terminator())
      if (isCheap(&op) && !isLinear(&op) && llvm::all_of(captures.inputsOf(&op), isAvailable))
        rematerializable.insert_range(op.getResults());
    return needsOf(body, [&](Value value) {
      return !isAvailable(value) && !isFreeExpansion(value.getDefiningOp());
    });
  }

  /// Any other op computes all again. But where a `for` would then stack much more
  /// than a branch reads of it, as for one row of a carry, the branch keeps what it reads.
  SmallVector<Needs, 2> needsOf(ControlOp op) {
    if (isa<ForOp>(op))
      return {needsOfFor(bodyOf(op))};
    const auto inEachRegion = [&](function_ref<bool(Value)> isKept) {
      return llvm::map_to_vector<2>(
          op->getRegions(), [&](Region &region) { return needsOf(region.front(), isKept); });
    };
    // A value cannot leave the region that computes one of its extents.
    auto scope = dyn_cast<WithExtentsOp>(*op);
    const Symbols bound = scope ? symbolsBoundBy(scope) : Symbols();
    const auto shrinks = [&](Value value) {
      return !mentions(shapeOf(value), bound) &&
             llvm::any_of(captures.inputsOf(value.getDefiningOp()),
                          [&](Value input) { return elementsOf(value) < elementsOf(input); });
    };
    const auto stackedElements = [&](ArrayRef<Needs> regions) {
      ValueSet stacked;
      for (const Needs &needs : regions) {
        stacked.insert_range(needs.residuals);
        stacked.insert_range(llvm::make_filter_range(
            needs.inputs, [&](Value input) { return isStacked(input.getParentRegion()); }));
      }
      double elements = 0;
      for (Value value : stacked)
        elements += elementsOf(value);
      return elements;
    };
    auto again = inEachRegion([](Value) { return false; });
    if (op.isLoop() || !isStacked(op->getParentRegion()))
      return again;
    const auto kept = inEachRegion(shrinks);
    return kMinSaving * stackedElements(kept) < stackedElements(again) ? kept : again;
  }

  //===--- Taking it apart ---===//

  void unzipOp(ControlOp op, ArrayRef<Needs> needs) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    const SmallVector<unsigned> known = positionsOf(op->getResults(), linear, false);
    SmallVector<Value> residuals;
    for (const Needs &each : needs)
      residuals.append(each.residuals);

    Tensors inputs = tensorsOf(b, op.isLoop() ? ValueRange(pick(op->getOperands(), known))
                                              : ValueRange(op->getOperands()));
    for (Value residual : isa<ForOp>(op) ? residuals : ArrayRef<Value>()) {
      // One row for each iteration. A loop of none still needs a row for its body to be valid.
      Spec stack = specOf(residual);
      stack.shape.insert(0, numberOf(op) == 0 ? 1 : numberOf(op));
      inputs.push_back(constant(b, 0, stack));
    }
    // The known copy yields the known results, and then the residuals of all regions. A branch
    // yields zeros for those of the other.
    const Tensors results = createLike(b, op, inputs, [&](unsigned region, Tensors arguments) {
      Block &body = bodyOf(op, region);
      const auto isOwn = llvm::map_to_vector(
          residuals, [&](Value residual) { return residual.getParentBlock() == &body; });
      IRMapping copies = takeKnownOps(b, body, needs[region]);
      if (op.isLoop())
        copies.map(pick(body.getArguments(), known), valuesOf(arguments));
      if (isa<ForOp>(op))
        copies.map(body.getArguments().back(), arguments.back().value());
      for (auto [original, copy] : copies.getValueMap())
        replaceIn(*b.getInsertionBlock()->getParent(), original, copy);

      const auto copyOf = [&](Value value) { return Tensor(b, copies.lookupOrDefault(value)); };
      Tensors yielded = llvm::map_to_vector<4>(pick(yieldedBy(body), known), copyOf);
      for (auto [residual, own] : llvm::zip_equal(residuals, isOwn))
        yielded.push_back(
            isa<ForOp>(op) ? arguments[yielded.size()].withRow(arguments.back(), copyOf(residual))
            : own          ? copyOf(residual)
                           : copyOf(residual).filledWith(0));
      return yielded;
    });

    // The original becomes the linear part: it reads the residuals, and its known results go.
    for (auto [position, result] : llvm::zip(known, results))
      replaceIn(*op->getParentRegion(), op->getResult(position), result.value());
    ArrayRef<Tensor> handed = ArrayRef(results).drop_front(known.size());
    for (auto [region, each] : llvm::zip_equal(op->getRegions(), needs)) {
      readResiduals(region.front(), each.residuals, handed.take_front(each.residuals.size()));
      handed = handed.drop_front(each.residuals.size());
      for (const unsigned position : known)
        if (!op.isLoop() || !each.inputs.contains(region.getArgument(position)))
          dropKnownResult(b, region.front(), position);
    }
    TNP_ASSERT(handed.empty(), "each residual goes to one region");
    captures.forget(op);
  }

  /// Moves the known ops of `body` to where `b` is, or copies them if the linear ops need them too.
  /// So each level of a nest costs only its own ops. Returns the copies of their results.
  IRMapping takeKnownOps(ImplicitLocOpBuilder &b, Block &body, const Needs &needs) {
    IRMapping copies;
    for (Operation &op : llvm::make_early_inc_range(body.without_terminator())) {
      if (isLinear(&op))
        continue;
      if (!needs.rematerialized.contains(&op)) {
        op.moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
        continue;
      }
      copies.map(op.getResults(), b.clone(op)->getResults());
      eraseChecks(&op);
    }
    return copies;
  }

  /// The known copy runs first and has done the checks and the prints, so the linear part must not.
  void eraseChecks(Operation *whole) {
    whole->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<AdjointOp>(op) && isLinear(op))
        return WalkResult::skip();
      captures.forget(op);
      if (!(isa<CheckOp>(op) || isObserver(op)) || isLinear(op))
        return WalkResult::advance();
      op->erase();
      return WalkResult::skip();
    });
  }

  /// The nest keeps its known ops, from which its transpose fills the log.
  void unzipNest(const UpdateNest &nest) {
    Operation *loop = nest.root;
    ImplicitLocOpBuilder b(loop->getLoc(), loop);
    Cloner known(b);
    nest.copyKnownPart(b, known);
    for (const Value result :
         pick(loop->getResults(), positionsOf(loop->getResults(), linear, false)))
      replaceIn(*loop->getParentRegion(), result, known.lookUp(result).value());
    eraseChecks(loop);
  }

  void readResiduals(Block &body, ArrayRef<Value> residuals, ArrayRef<Tensor> handed) {
    auto b = ImplicitLocOpBuilder::atBlockBegin(body.getParentOp()->getLoc(), &body);
    for (auto [residual, source] : llvm::zip_equal(residuals, handed))
      replaceIn(*body.getParent(), residual,
                isa<ForOp>(body.getParentOp())
                    ? Tensor(b, source.value()).row({b, body.getArguments().back()}).value()
                    : source.value());
  }

  /// Zeros take its place, so that it keeps nothing alive.
  static void dropKnownResult(ImplicitLocOpBuilder &b, Block &body, unsigned position) {
    auto op = cast<ControlOp>(body.getParentOp());
    const OpBuilder::InsertionGuard guard(b);
    if (escapes(op->getResult(position)))
      b.setInsertionPoint(body.getTerminator());
    const Value zeros = constant(b, 0, specOf(op->getResult(position))).value();
    body.getTerminator()->setOperand(position, op.isLoop() ? body.getArgument(position) : zeros);
    if (op.isLoop())
      op->setOperand(position, zeros);
  }

  void replaceIn(Region &region, Value old, Value replacement) {
    for (OpOperand &use : llvm::make_early_inc_range(old.getUses())) {
      if (!region.isAncestor(use.getOwner()->getParentRegion()))
        continue;
      use.set(replacement);
      // Each op around the use now captures another value.
      for (Operation *op = use.getOwner(); op != region.getParentOp(); op = op->getParentOp())
        captures.forget(op);
    }
  }

  const ValueSet &linear;
  const bool hasEffects;
  /// The ops of each `UpdateNest`.
  DenseSet<Operation *> undone;
  Captures captures;
};

} // namespace

/// A function that is applied to a tangent is linear, and needs no rule.
static bool inlineAppliedCustoms(Block &block, const ValueSet &linear) {
  Captures captures;
  SmallVector<CustomOp> applied;
  block.walk<WalkOrder::PreOrder>([&](CustomOp op) {
    if (usesAny(op, linear, captures))
      applied.push_back(op);
    return WalkResult::skip();
  });
  for (CustomOp op : applied)
    inlineRegion(op);
  return !applied.empty();
}

/// Stops at the first, since `linear` knows nothing of the new values.
static bool blockSparseLoop(Block &block, const ValueSet &linear) {
  const auto visit = [&](LoopLikeOpInterface loop) {
    if (UpdateNest::of(loop, linear))
      return WalkResult::skip();
    const bool changed = !positionsOf(loop->getResults(), linear).empty() &&
                         (flattenIfSparse(loop, linear) ||
                          (isa<WhileOp>(loop) && blockIfSparse(cast<WhileOp>(*loop), linear)));
    return changed ? WalkResult::interrupt() : WalkResult::advance();
  };
  return block.walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

ValueSet unzip(Block &block, ValueRange arguments) {
  // Each of these rewrites makes values that the analysis has not seen.
  ValueSet linear;
  do
    linear = dependents(arguments, Flow::Tangents);
  while (inlineAppliedCustoms(block, linear) || bypassViews(block, linear) ||
         blockSparseLoop(block, linear));
  Unzipper(linear, hasRepeatedEffect(block.getParentOp())).unzipOps(block);
  return linear;
}

LogicalResult verifyLinear(Block &block, const ValueSet &linear) {
  const auto verify = [&](PrimitiveOp op) -> WalkResult {
    const size_t count = positionsOf(op->getOperands(), linear).size();
    if (count > 0 && !linear.contains(op->getResult(0)))
      return op->emitOpError("makes no float of a linear value");
    if (count > 1 && hasTrait<Product>(op))
      return op->emitOpError("is not linear in both operands at once");
    return WalkResult::advance();
  };
  return failure(block.walk(verify).wasInterrupted());
}

} // namespace tnp::nd
