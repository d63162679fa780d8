// Products of small vectors and matrices, which go straight to their kernel.
#pragma once

#include "Eager/Dispatch.h"

#include <optional>

namespace tnp::eager {

/// `a @ b`, whose inner extents agree. It gives nothing unless both are small, have one or two axes
/// and one dtype, and are on the CPU.
std::optional<Array> multiplySmall(const Array &a, const Array &b);

} // namespace tnp::eager
