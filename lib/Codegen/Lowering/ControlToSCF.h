// Lowers the `ndarray` ops that are no primitives.
#pragma once

#include "mlir/Transforms/DialectConversion.h"

namespace tnp::codegen {

/// Covers `cond`, `for`, `while` and `check`. `ndarray-strip-derivatives` removes the others.
void populateControlToSCFPatterns(const mlir::TypeConverter &types,
                                  mlir::RewritePatternSet &patterns);

} // namespace tnp::codegen
