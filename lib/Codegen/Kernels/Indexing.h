// Where in a tensor a kernel reads, as a linear function of the kernel's loops.
//
// Every indexing map that the lowering makes is linear, and linear maps compose. So however many
// views lie between a loop and a buffer, the address moves by a fixed stride along that loop.
#pragma once

#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <map>

namespace tnp::codegen {

using LoopId = unsigned;

/// `offset`, plus each loop's counter times its step. No step is zero.
struct LinearIndex {
  static LinearIndex along(LoopId loop) { return {0, {{loop, 1}}}; }

  int64_t offset = 0;
  std::map<LoopId, int64_t> steps;

  friend auto operator<=>(const LinearIndex &, const LinearIndex &) = default;
};

/// An index for each axis of a tensor, or for each loop of a linalg op.
using Position = std::vector<LinearIndex>;

/// Fails, with a diagnostic, unless `op` has the form that kernels are made of.
mlir::LogicalResult verifyFusible(mlir::linalg::LinalgOp op);

/// The point of `op`'s iteration space that gives its result at `result`. `newLoop` supplies the
/// index for each of the op's reduction loops.
Position iterationAt(mlir::linalg::LinalgOp op, const Position &result,
                     llvm::function_ref<LinearIndex(unsigned loop)> newLoop);

/// Where `op` reads `operand` at the point `iteration`.
Position operandAt(mlir::linalg::LinalgOp op, mlir::OpOperand *operand, const Position &iteration);

/// Roughly how many instructions one point of `op` takes. Views and constants take none.
int64_t instructionsPerPoint(mlir::Operation *op);

} // namespace tnp::codegen
