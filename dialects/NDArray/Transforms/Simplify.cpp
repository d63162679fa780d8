// Folds ops, merges equal ones and removes unused ones, in time that is linear in their number.
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/FoldUtils.h"

using namespace mlir;

namespace tnp::nd {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "NDArray/Transforms/Passes.h.inc"

namespace {

/// Takes two ops as one key if they compute the same from the same operands.
struct SameComputation : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(op, OperationEquivalence::directHashValue,
                                             OperationEquivalence::ignoreHashValue,
                                             OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *a, Operation *b) {
    return a == b ||
           (a != getEmptyKey() && a != getTombstoneKey() && b != getEmptyKey() &&
            b != getTombstoneKey() &&
            OperationEquivalence::isEquivalentTo(a, b, OperationEquivalence::IgnoreLocations));
  }
};

/// Value numbering. A fold looks only at what defines an op's operands, and those come first, so
/// one walk in program order leaves nothing to fold.
class Simplifier {
public:
  explicit Simplifier(MLIRContext *context) : folder(context) {}

  /// Returns whether `region` is free of effects.
  bool simplify(Region &region) {
    bool isPure = true;
    SmallVector<Operation *> own;
    for (Block &block : region)
      for (Operation &op : llvm::make_early_inc_range(block)) {
        if (isFoldedAway(&op))
          continue;
        if (!simplifyInside(&op)) {
          isPure = false;
        } else if (!op.hasTrait<OpTrait::IsTerminator>()) {
          if (const auto [equal, isNew] = available.insert(&op); isNew)
            own.push_back(&op);
          else
            IRRewriter(&op).replaceOp(&op, *equal);
        }
      }
    // What a region defines is not in scope after it.
    for (Operation *op : own)
      available.erase(op);
    return isPure;
  }

private:
  /// A constant counts too, since the folder takes it to the start of the function.
  bool isFoldedAway(Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>()) {
      folder.insertKnownConstant(op);
      return true;
    }
    bool isInPlace = false;
    return succeeded(folder.tryToFold(op, &isInPlace)) && !isInPlace;
  }

  /// Returns whether `op` is free of effects. For an op with regions that follows from this walk,
  /// where `isMemoryEffectFree` would walk them again at each level of a nest.
  bool simplifyInside(Operation *op) {
    if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      return isMemoryEffectFree(op);
    bool isPure = true;
    for (Region &region : op->getRegions())
      isPure &= simplify(region);
    return isPure;
  }

  OperationFolder folder;
  DenseSet<Operation *, SameComputation> available;
};

/// From the last op to the first, so that a whole chain of unused ones goes.
void eraseUnused(Region &body) {
  body.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      eraseOps(op);
  });
}

struct SimplifyPass : impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    Region &body = getOperation().getBody();
    // An unused op goes first, or an equal one in a branch would merge with it, and so be computed
    // before the branch whether that is taken or not.
    eraseUnused(body);
    Simplifier(&getContext()).simplify(body);
    eraseUnused(body);
  }
};

} // namespace
} // namespace tnp::nd
