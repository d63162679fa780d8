// Views and cheap expansions were sunk into loops so that they could fuse there. Only fusion can
// tell which of them are stored after all, and those move out again:
//
//   for i:                           t = kernel0(x)
//     t = kernel0(x)          ->     for i:
//     c = kernel1(c, t, i)             c = kernel1(c, t, i)
#include "Codegen/Fusion/HoistKernels.h"

#include "Codegen/Kernels/Indexing.h"
#include "Codegen/Kernels/Nesting.h"
#include "Codegen/Kernels/Tensors.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// So few elements stay in registers, where LLVM can also fold them.
constexpr int64_t kMaxElementsLeftInLoop = 16;

class Hoister {
public:
  Hoister(LoopLikeOpInterface loop, const Nesting &nesting) : loop(loop), nesting(nesting) {}

  void hoist() {
    loop.getLoopRegions().back()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isInvariant(op))
        invariant.insert(op);
      // What could leave an inner loop already has.
      return isa<LoopLikeOpInterface, kernel::DispatchOp>(op) ? WalkResult::skip()
                                                              : WalkResult::advance();
    });
    SetVector<Operation *> hoisted;
    for (Operation *op : llvm::reverse(invariant))
      if (gains(op) ||
          llvm::any_of(op->getUsers(), [&](Operation *user) { return hoisted.contains(user); }))
        hoisted.insert(op);
    for (Operation *op : llvm::reverse(hoisted))
      loop.moveOutOfLoop(op);
  }

private:
  bool isInvariant(Operation *op) {
    return (isa<kernel::DispatchOp, kernel::ExtentOp, tensor::EmptyOp>(op) || isReshape(op)) &&
           llvm::all_of(op->getOperands(),
                        [&](Value operand) {
                          return invariant.contains(operand.getDefiningOp()) ||
                                 loop.isDefinedOutsideOfLoop(operand);
                        }) &&
           (op->getParentOp() == loop || isSpeculatable(op)) && !dependsOnItsPlace(op);
  }

  /// A computed extent may be safe to use only after a check. And a gather may count on the loop
  /// around it, which does not run if the array is empty.
  static bool dependsOnItsPlace(Operation *op) {
    const auto mayBeEmpty = [](tensor::ExtractOp read) {
      return WalkResult(success(read.getTensor().getType().hasStaticShape()));
    };
    const kernel::Symbols symbols = kernel::symbolsIn(op);
    return llvm::any_of(symbols, std::mem_fn(&core::Atom::dependsOnComputed)) ||
           (!symbols.empty() && op->walk(mayBeEmpty).wasInterrupted());
  }

  /// No kernel can fail. But a branch may never be taken, so only a single pass over the results
  /// is risked for it.
  static bool isSpeculatable(Operation *op) {
    auto kernel = dyn_cast<kernel::DispatchOp>(op);
    return !kernel || llvm::none_of(*kernel.getBody(), [](Operation &op) {
      return isa<linalg::ContractOp>(op) || reducesInLoop(&op);
    });
  }

  /// Whether the user takes over the tensor's memory. It would need a copy of a hoisted one.
  bool consumes(OpOperand &use) const {
    Operation *user = use.getOwner();
    return user->hasTrait<OpTrait::IsTerminator>() ||
           llvm::any_of(user->getResults(),
                        [&](OpResult result) { return nesting.originOf(result) == use.get(); });
  }

  bool gains(Operation *op) const {
    const auto isLarge = [](Value tensor) { return sizeOf(tensor) > kMaxElementsLeftInLoop; };
    return !isa<tensor::EmptyOp>(op) &&
           llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()), isLarge) &&
           llvm::any_of(op->getUses(), [&](OpOperand &use) {
             return !invariant.contains(use.getOwner()) && !consumes(use);
           });
  }

  LoopLikeOpInterface loop;
  const Nesting &nesting;
  SetVector<Operation *> invariant;
};

} // namespace

void hoistInvariantKernels(func::FuncOp function) {
  const Nesting nesting(function);
  function.walk([&](LoopLikeOpInterface loop) { Hoister(loop, nesting).hoist(); });
}

} // namespace tnp::codegen
