// Ways around `bind`, for small eager operations whose dispatch would cost more than their work.
// Each needs `detail::is_unobserved()` to hold.
#pragma once

#include "Array/Operands.h"
#include "Core/Primitives.h"
#include "tnp/detail/observers.h"

#include <optional>

namespace tnp::tracing {
using namespace arrays;

/// Writes `opcode` of the single elements `a` and `b` to `result`. All three are of `dtype`. For
/// a unary opcode, `b` is null.
void runOnElements(core::Opcode opcode, DType dtype, const void *a, const void *b, void *result);

/// `opcode` of a short, flat `x` and a `number` of its dtype, which is the operand at `place`.
std::optional<Array> runFlatWithNumber(core::Opcode opcode, const Array &x, const void *number,
                                       std::size_t place);

/// `a @ b`, if those are small vectors or matrices of one dtype on the CPU.
std::optional<Array> multiplySmall(const Array &a, const Array &b);

/// Writes `opcode` of `operands` to the elements of `target`. Each operand is those very elements,
/// or lies apart from them. The first form says whether the operands were simple enough for it, as
/// those of `bindFlat` must be. Those of the second have the spec of `target`.
bool runFlatInto(core::Opcode opcode, Operands operands, const Array &target);
void runInto(core::Opcode opcode, Operands operands, const Array &target);

} // namespace tnp::tracing
