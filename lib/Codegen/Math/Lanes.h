// Branches and calls for arithmetic that is written once for any number of lanes.
#pragma once

#include "Codegen/Loops/Expr.h"
#include "Codegen/Loops/LoopBuilder.h"

namespace tnp::codegen {

using Exprs = llvm::SmallVector<Expr, 2>;

/// A scalar i1 that says whether `condition` holds in any lane.
Expr inAnyLane(Expr condition);

/// What `compute` gives in the lanes where `condition` holds, and `otherwise` in the rest. It is a
/// `select` that skips the work if no lane needs it, so no lane's result depends on its neighbours.
Exprs selectLazily(Expr condition, llvm::function_ref<Exprs()> compute, const Exprs &otherwise);

/// Replaces the elementwise `op`, of any width, by calls of `function`, which takes `lanes` at a
/// time. The operands and the results of `op` must have one type.
void replaceByCalls(mlir::Operation *op, llvm::StringRef function, int64_t lanes);

} // namespace tnp::codegen
