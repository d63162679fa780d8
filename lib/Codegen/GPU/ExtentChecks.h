// Finds the checks that later kernels rely on for their extents.
//
// A large launch runs even after a check has failed, which does no harm for a check of indices,
// since those are clamped. But after `s1 == s2` has failed, a kernel would read `s1` elements of an
// array that has `s2`. So the host must learn of such a failure before it goes on.
#pragma once

#include "RuntimeCalls/RuntimeCalls.h"

namespace tnp::codegen {

/// Marks each raise under `root` whose condition depends on symbols and on nothing else. Once
/// extents have been expanded to arithmetic, that would no longer show.
void markExtentChecks(mlir::Operation *root);
bool isExtentCheck(rt::RaiseOp raise);

} // namespace tnp::codegen
