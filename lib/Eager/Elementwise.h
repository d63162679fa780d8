// Launches elementwise kernels on views of any layout.
#pragma once

#include "Eager/Dispatch.h"
#include "Eager/FusedFunction.h"

#include <optional>

namespace tnp::eager {

/// Writes the elements of `result`, which may be a view.
///
/// An operand may be those very elements. Only a loop of known length ends with a vector that
/// overlaps the one before, and an eager kernel knows no length. So it visits each element once,
/// and reads it before it writes it.
void runElementwise(const core::Primitive &primitive, Operands operands, const Array &result);

/// A shortcut for the commonest operation, in `dtype`: on short vectors or contiguous arrays of
/// one spec on the CPU, and numbers beside them. It gives nothing for others, or if the kernel is
/// yet to be compiled.
std::optional<Array> runFlat(core::Opcode opcode, Operands operands, DType dtype);
/// The same for `x` and a `number` of its dtype, which is the operand at `place`.
std::optional<Array> runFlatWithNumber(core::Opcode opcode, const Array &x, const void *number,
                                       std::size_t place);
/// The same with `target` for the result, as in `runElementwise`.
bool runFlatInto(core::Opcode opcode, Operands operands, const Array &target);
/// The same kernel, on one element of each operand.
void runOnElements(core::Opcode opcode, DType dtype, const void *a, const void *b, void *result);

/// The operands have one shape, and the result has `dtype`.
Array runFused(const FusedFunction &function, Operands operands, DType dtype, Device device);

/// `to` has the spec of `from`, and may be a view of a new array.
void copyElements(const Array &from, const Array &to);

} // namespace tnp::eager
