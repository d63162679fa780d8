// Runs primitives at once.
#pragma once

#include "Trace/Operands.h"

namespace tnp::tracing::eager {

/// The operands must have memory. Those that are not on `device` are copied there.
Array run(const core::Primitive &primitive, Operands operands, Device device, bool weak = false);

/// A row-major copy of `x`.
Array copy(const Array &x);
/// `x` if it is row-major, else a copy that is.
Array rowMajor(const Array &x);

} // namespace tnp::tracing::eager
