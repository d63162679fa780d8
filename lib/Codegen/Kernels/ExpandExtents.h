// Computes extents with integer arithmetic.
#pragma once

#include "Core/Extents.h"

#include "mlir/IR/Builders.h"

namespace tnp::codegen {

/// `extent` as `arith` ops on i64, from what `valueOf` gives for its symbols.
mlir::Value evaluate(mlir::ImplicitLocOpBuilder &builder, Extent extent,
                     llvm::function_ref<mlir::Value(const core::Atom &)> valueOf);

/// Takes the expressions of extents out of the types in `root`, which leaves their `?`s.
void dropEncodings(mlir::Operation *root);

} // namespace tnp::codegen
