// Finds the runs of ops in a host function that one block of a GPU can do.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::codegen {

/// Ops of one block, in their order. Nothing else uses their results, and only pure ops lie
/// between.
using SmallRun = llvm::SmallVector<mlir::Operation *>;

/// Every store and every raise of `function` is in one of these.
llvm::SmallVector<SmallRun, 0> findSmallRuns(mlir::func::FuncOp function,
                                             const mlir::SymbolTable &symbols);

} // namespace tnp::codegen
