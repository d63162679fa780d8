// Orders the streams and the owners of memory that tnp shares with another library.
#include "Array/Sharing.h"

#include "Runtime/Cuda/Gpu.h"

#include <bit>

namespace tnp::arrays {

std::intptr_t streamOf(Device gpu) {
  return std::bit_cast<std::intptr_t>(cuda::Gpu::of(gpu).stream);
}

Array borrowFromGpu(std::shared_ptr<const void> elements, const Spec &spec,
                    const core::Dims &strides, Device gpu) {
  const void *first = elements.get();
  auto drainFirst = [held = std::move(elements), &owner = cuda::Gpu::of(gpu)](const void *) {
    owner.drain();
  };
  return makeLent({first, std::move(drainFirst)}, spec, strides, gpu);
}

void giveBack(std::shared_ptr<const void> lender) noexcept {
  using Lenders = std::vector<std::shared_ptr<const void>>;
  static constinit thread_local Lenders *waiting = nullptr;
  if (waiting)
    return waiting->push_back(std::move(lender));
  Lenders next;
  waiting = &next;
  lender.reset();
  while (!next.empty())
    std::exchange(next, {}).clear();
  waiting = nullptr;
}

std::shared_ptr<const Array> lendOut(const Array &x, std::intptr_t stream) {
  auto values = std::make_shared<const Array>(x);
  if (!values->device().is_gpu())
    return values;
  cuda::Gpu &gpu = cuda::Gpu::of(values->device());
  if (stream != -1)
    gpu.signal(std::bit_cast<cuda::Stream>(stream));
  // By then the receiver may have destroyed its stream, or have used others.
  return {values.get(), [values, &gpu](const Array *) { gpu.drainAll(); }};
}

} // namespace tnp::arrays
