// Reductions down the columns of a large matrix, a band of rows at a time.
#pragma once

#include "Trace/Operands.h"

namespace tnp::tracing::eager {

/// Whether walking down each column of `terms`, which has three axes, would miss every cache of a
/// CPU.
bool gainsByBands(const Array &terms);

/// A row for each band of `terms`, from `primitive` on the band's `weights`, if any, and its rows.
Array reduceBands(const core::Primitive &primitive, const Array *weights, const Array &terms,
                  DType dtype);

} // namespace tnp::tracing::eager
