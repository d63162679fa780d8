// Lowers a gather, which reads through the views that its source is made of.
#pragma once

#include "Codegen/Lowering/LinalgBuilder.h"

namespace tnp::codegen {

/// The windows of `source` that begin at `starts` along `axes`. Each must lie inside it.
mlir::Value lowerGather(mlir::ImplicitLocOpBuilder &b, const Spec &result, mlir::Value source,
                        const core::Dims &axes, mlir::ValueRange starts);

} // namespace tnp::codegen
