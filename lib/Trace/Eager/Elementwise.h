// Launches elementwise kernels on views of any layout.
#pragma once

#include "Trace/Operands.h"

namespace tnp::tracing::eager {

/// Writes the elements of `result`, which may be a view of a new array.
void runElementwise(const core::Primitive &primitive, Operands operands, const Array &result);

/// The result has `dtype`.
Array runComposite(const Composite &composite, Operands operands, DType dtype, Device device);

void copyElements(const Array &from, const Array &to);

} // namespace tnp::tracing::eager
