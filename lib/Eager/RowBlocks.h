// Reductions down the columns of a large matrix, a block of rows at a time.
//
// A kernel walks down a few columns at once, and so touches a little of every row before it comes
// back to the first. By then that row has left the cache. So each block of rows is reduced to one
// row while it is in cache, and the caller reduces those.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// Whether walking down each column of `terms`, which has three axes, would miss every cache of a
/// CPU.
bool gainsByRowBlocks(const Array &terms);

/// A row of `dtype` for each block of `terms`. `primitive` reduces axis 1.
Array reduceRowBlocks(const core::Primitive &primitive, const Array &terms, DType dtype);

/// A row for each block of `terms`: its product with its part of the one row of `weights`.
Array multiplyRowBlocks(const Array &weights, const Array &terms);

} // namespace tnp::eager
