// Keeps the transposes of views out of loops that read little of them.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

/// The transpose of a view is a pass over the whole array. So where a loop reads a few linear
/// elements through views, as in `x.T[i]` or `x[0, ::2]`, this gathers them from the array itself.
/// Returns whether anything has changed.
bool bypassViews(mlir::Block &block, const ValueSet &linear);

} // namespace tnp::nd
