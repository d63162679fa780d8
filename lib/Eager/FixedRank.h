// Launches the kernels that have a fixed number of axes: reductions, scans, products and iota.
//
// Each operand has three axes, the first of which is a batch. `result` is row-major, and only its
// number of elements matters.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// `primitive` is a `Reduce` or an `ArgReduce` of axis 1.
void reduceMiddleAxis(const core::Primitive &primitive, const Array &terms, const Array &result);
void scanMiddleAxis(core::Combiner combiner, const Array &terms, const Array &result);
void multiplyMatrices(const Array &lhs, const Array &rhs, const Array &result);
void fillWithIota(const Array &result);

} // namespace tnp::eager
