// Building and editing the ops that have regions.
#pragma once

#include "NDArray/IR/NDArray.h"

namespace tnp::nd {

/// Creates the ops of one region from its arguments, and returns what it yields.
using RegionBuilder = llvm::function_ref<Tensors(unsigned region, Tensors arguments)>;

/// Creates the op for `control`, with a region from `build` for each of its bodies.
Tensors createControl(mlir::ImplicitLocOpBuilder &builder, const core::Control &control,
                      const Tensors &inputs, RegionBuilder build);

/// Creates a control op whose results have the types that its first region yields.
Tensors createControl(mlir::ImplicitLocOpBuilder &builder, core::Control::Kind kind, Extent number,
                      const Tensors &inputs, RegionBuilder build);

/// The same, with the kind, the number and the symbols of `like`, and perhaps other types for its
/// `results`. A region that is empty there stays so.
Tensors createLike(mlir::ImplicitLocOpBuilder &builder, ControlOp like, const Tensors &inputs,
                   RegionBuilder build, std::optional<mlir::TypeRange> results = std::nullopt);

/// `body` gives the next condition, and then the next carries. Returns the last carries.
Tensors whileLoop(Tensor condition, const Tensors &carries,
                  llvm::function_ref<Tensors(Tensors)> body);

/// A `with_extents` that binds `symbols` to `inputs`, around what `body` creates.
Tensors withExtents(mlir::ImplicitLocOpBuilder &builder, const Shape &symbols,
                    const Tensors &inputs, llvm::function_ref<Tensors()> body);

/// What `op` stands for, less its bodies and its results.
core::Control parametersOf(ControlOp op);
/// The iterations of a `for`, the depth of a `recur`, or a mark of Core/RuleOps.h.
Extent numberOf(ControlOp op);

inline mlir::Block &bodyOf(mlir::Operation *op, unsigned region = 0) {
  return op->getRegion(region).front();
}
inline mlir::OperandRange yieldedBy(mlir::Block &block) {
  return block.getTerminator()->getOperands();
}

/// The op that has `value` as a result, or as an argument of one of its regions.
inline mlir::Operation *ownerOf(mlir::Value value) {
  mlir::Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

/// Whether `op` stands for a whole function with a derivative rule, and not for control flow.
inline bool isFunctionWithRule(mlir::Operation *op) {
  return llvm::isa<ControlOp>(op) && !llvm::isa<mlir::RegionBranchOpInterface>(op);
}

/// Whether `op` is inside a loop, at any depth.
inline bool isInLoop(mlir::Operation *op) {
  return op && op->getParentOfType<mlir::LoopLikeOpInterface>();
}

/// The values that control flow may pass on as `value`: for a loop's carry or result, its initial
/// value and what the body yields; for a branch's result, what each region yields. Else none.
llvm::SmallVector<mlir::Value, 2> predecessorsOf(mlir::Value value);
/// The inverse: the arguments and results that control flow may pass `use` on to.
llvm::SmallVector<mlir::Value, 2> successorsOf(mlir::OpOperand &use);

/// The values from above that the regions of `op` use.
llvm::SmallVector<mlir::Value> capturesOf(mlir::Operation *op);

/// Replaces `op` by the ops of one of its regions, whose arguments become its operands. Those of a
/// `with_extents` lose their symbols' scope.
void inlineRegion(mlir::Operation *op, unsigned region = 0);

} // namespace tnp::nd
