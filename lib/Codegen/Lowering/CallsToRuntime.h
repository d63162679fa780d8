// The part of the lowering that hands foreign calls to the `runtime` dialect.
#pragma once

#include "Core/CallTarget.h"

#include "mlir/Transforms/DialectConversion.h"

namespace tnp::codegen {

/// Creates the `runtime.call` of `site`, whose `operands` and `results` have lowered types.
mlir::ValueRange createRuntimeCall(mlir::ImplicitLocOpBuilder &builder, const core::CallSite &site,
                                   mlir::ValueRange operands, mlir::TypeRange results);

void populateCallsToRuntimePatterns(const mlir::TypeConverter &types,
                                    mlir::RewritePatternSet &patterns);

} // namespace tnp::codegen
