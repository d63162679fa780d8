// Makes the zeros of a Jacobian's seeds exact.
//
// A column of a Jacobian moves one input, and its seed is zero at all the others. Those zeros say
// that nothing moves, so they must not make NaN of a slope that is infinite or does not exist: the
// derivative of `x ** y` by x is right at a negative x, where that by y is NaN. A zero that was
// computed is another matter, since `sqrt(x * x)` has no derivative at 0.
#pragma once

#include "Core/Program.h"

namespace tnp::core {

/// `linear`, whose last `seeds` inputs are tangents or cotangents, with products that are zero
/// wherever no element of a seed other than a zero reaches them. That is followed through
/// elementwise ops, data movement and sums. Anything else counts as reaching all of its results.
///
/// If the other inputs `arePrimals`, and not slopes, a slope that only adds and multiplies them is
/// finite where the function is. It gets no mask, so a polynomial's Hessian costs nothing more.
Program withExactZeros(Program linear, std::size_t seeds, bool arePrimals);

} // namespace tnp::core
