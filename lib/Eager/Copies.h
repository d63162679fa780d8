// Copies of arrays that have memory: to row-major order, and to another device.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// A row-major copy of `x`.
Array copy(const Array &x);
/// `x` if it is row-major, else a copy that is.
Array rowMajor(const Array &x);

/// `x`, or a copy if it is not on `device`.
Array moveTo(const Array &x, Device device);
Arrays moveTo(Operands operands, Device device);

/// The only element of `x`. For one on a GPU, that means waiting.
Scalar readScalar(const Array &x);

} // namespace tnp::eager
