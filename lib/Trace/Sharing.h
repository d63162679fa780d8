// Shares a GPU's memory with other libraries, which work on streams of their own.
#pragma once

#include "Trace/Bind.h"

namespace tnp::tracing {

std::intptr_t streamOf(Device gpu);

/// An array on another library's `elements`, which it keeps until the GPU is done with them.
Array borrowFromGpu(std::shared_ptr<const void> elements, const Spec &spec,
                    const core::Dims &strides, Device gpu);

/// The values of `x` in row-major order. On a GPU, work on `stream` waits for them, unless that is
/// -1.
/// Their memory is not used again while any stream may still be reading it.
std::shared_ptr<const Array> lendOut(const Array &x, std::intptr_t stream);

} // namespace tnp::tracing
