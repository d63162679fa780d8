// Orders tnp's stream and another library's around the memory that they share.
#include "Trace/Sharing.h"

#include "Runtime/Cuda/Gpu.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Trace.h"

#include <bit>

namespace tnp::tracing {

std::intptr_t streamOf(Device gpu) {
  return std::bit_cast<std::intptr_t>(cuda::Gpu::of(gpu).stream);
}

Array borrowFromGpu(std::shared_ptr<const void> elements, const Spec &spec,
                    const core::Dims &strides, Device gpu) {
  const void *first = elements.get();
  auto giveBack = [held = std::move(elements), &owner = cuda::Gpu::of(gpu)](const void *) {
    owner.drain();
  };
  return makeLent({first, std::move(giveBack)}, spec, strides, gpu);
}

std::shared_ptr<const Array> lendOut(const Array &x, std::intptr_t stream) {
  auto dense = std::make_shared<const Array>(eager::rowMajor(Trace::valueOf(x)));
  if (!dense->device().is_gpu())
    return dense;
  cuda::Gpu &gpu = cuda::Gpu::of(dense->device());
  if (stream != -1)
    gpu.signal(std::bit_cast<cuda::Stream>(stream));
  // By then the receiver may have destroyed its stream, or have used others.
  return {dense.get(), [dense, &gpu](const Array *) { gpu.drainAll(); }};
}

} // namespace tnp::tracing
