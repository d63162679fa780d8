// Reductions down the columns of a large matrix, a block of rows at a time.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// Whether walking down each column of `terms`, which has three axes, would miss every cache of a
/// CPU.
bool gainsByRowBlocks(const Array &terms);

/// A row for each block of `terms`, from `primitive` on the block's `weights`, if any, and its
/// rows.
Array reduceRowBlocks(const core::Primitive &primitive, const Array *weights, const Array &terms,
                      DType dtype);

} // namespace tnp::eager
