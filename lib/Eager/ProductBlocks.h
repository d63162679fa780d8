// Large products of two matrices on the CPU that are quicker as several smaller ones.
//
// Each operand has three axes, as in FixedRank.h.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

/// Whether `rhs` is `lhs` transposed, as in a covariance, and large enough to gain by that.
bool gainsBySymmetry(const Array &lhs, const Array &rhs);
/// Computes the blocks on and above the diagonal, and mirrors them.
Array multiplySymmetric(const Array &lhs, const Array &rhs);

/// Whether `lhs` has so few rows that the time goes into fetching `rhs` from memory. The kernel
/// fetches a narrow strip of all its rows before the next strip, which the prefetcher follows
/// badly.
bool gainsByDepthBlocks(const Array &lhs, const Array &rhs);
/// A matrix for each block of rows of `rhs`, which is one run in memory. Their sum is the product.
Array multiplyDepthBlocks(const Array &lhs, const Array &rhs);

} // namespace tnp::eager
