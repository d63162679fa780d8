// Launches elementwise kernels on views of any layout.
#pragma once

#include "Eager/Dispatch.h"
#include "Eager/FusedFunction.h"

#include <optional>

namespace tnp::eager {

/// Writes the elements of `result`, which may be a view of a new array.
void runElementwise(const core::Primitive &primitive, Operands operands, const Array &result);

/// A shortcut for the commonest operation, in `dtype`: on short, contiguous arrays of one spec on
/// the CPU, and numbers beside them. It gives nothing for others, or if the kernel is yet to be
/// compiled.
std::optional<Array> runFlat(core::Opcode opcode, Operands operands, DType dtype);

/// The operands have one shape, and the result has `dtype`.
Array runFused(const FusedFunction &function, Operands operands, DType dtype, Device device);

/// `to` has the spec of `from`, and may be a view of a new array.
void copyElements(const Array &from, const Array &to);

} // namespace tnp::eager
