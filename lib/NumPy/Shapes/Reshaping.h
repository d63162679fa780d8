// What the reshapes of arrays and of variables share.
#pragma once

#include "tnp/shape.h"

namespace tnp::numpy {

/// `shape`, with the extent in the place of a -1 that makes it hold the elements of `from`.
Shape resolveShape(const Spec &from, const Shape &shape);

} // namespace tnp::numpy
