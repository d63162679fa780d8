// Shares memory with other libraries, which on a GPU work on streams of their own.
#pragma once

#include "Array/Node.h"

namespace tnp::arrays {

std::intptr_t streamOf(Device gpu);

/// An array on another library's `elements`, which it keeps until the GPU is done with them.
Array borrowFromGpu(std::shared_ptr<const void> elements, const Spec &spec,
                    const core::Dims &strides, Device gpu);

/// Lets go of `lender`. Its deleter may destroy an array that is lent in its turn, and so on down a
/// chain of any length. Each of those waits for the one before it, so the stack does not grow.
void giveBack(std::shared_ptr<const void> lender) noexcept;

/// Keeps `x`, which must have memory, for a receiver. On a GPU, work on `stream` waits for its
/// values, unless that is -1, and their memory is not used again while any stream may be reading
/// it.
std::shared_ptr<const Array> lendOut(const Array &x, std::intptr_t stream);

} // namespace tnp::arrays
