// Runs a foreign call's target, for generated code and for buffers on a GPU.
#pragma once

#include "Core/CallTarget.h"

namespace tnp::cuda {
class Gpu;
} // namespace tnp::cuda

namespace tnp::runtime {

/// `abi::kCallName`. An exception of the target's is deferred.
std::int64_t callFromCode(const core::CallSite *site, void *const *buffers) noexcept;

/// Has the target work on buffers of `gpu`, after all that its stream holds. If the target takes
/// no such buffers, it waits, and runs the target on copies in the host's memory.
void callOnGpu(cuda::Gpu &gpu, const core::CallSite &site, void *const *buffers);

} // namespace tnp::runtime
