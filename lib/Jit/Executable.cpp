// Calls loaded code, by way of the GPU's runtime if it has kernels there.
#include "Jit/Compile.h"

#include "Runtime/Cuda/Code.h"

namespace tnp::compiler {

void Executable::runKernelOnGpu(void *const *buffers, const std::int64_t *layout) const {
  kernels->runKernel(entry, buffers, layout);
}

abi::Failure Executable::runFunction(void *const *buffers, const std::int64_t *symbols) const {
  const core::DefaultFloatEnvironment environment;
  if (kernels)
    return kernels->runFunction(entry, buffers, symbols);
  abi::Failure failure;
  entry(buffers, symbols, &failure);
  return failure;
}

} // namespace tnp::compiler
