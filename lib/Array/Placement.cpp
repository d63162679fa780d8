// Copies arrays between devices.
#include "Array/Placement.h"

#include "Array/Node.h"
#include "Runtime/Cuda/Gpu.h"

namespace tnp {
using namespace arrays;
using cuda::Gpu;

/// Both are row-major.
static void copyBytes(const Array &from, const Array &to) {
  const std::size_t bytes = bytesOf(to.spec());
  const void *source = nodeOf(from).data;
  void *target = nodeOf(to).data;
  if (!to.device().is_gpu())
    return Gpu::of(from.device()).download(target, source, bytes);
  Gpu &gpu = Gpu::of(to.device());
  if (from.device().is_gpu())
    return Gpu::of(from.device()).copyTo(gpu, target, source, bytes);
  gpu.upload(target, source, bytes);
  // The host's memory may be page-locked, and then the GPU would read it later.
  if (isLent(from))
    gpu.synchronize();
}

Array arrays::transferTo(const Array &dense, Device device) {
  TNP_ASSERT(isRowMajor(concreteNodeOf(dense)), "only row-major arrays travel between devices");
  if (dense.device() == device)
    return dense;
  Array moved = allocateArray(dense.spec(), device);
  if (moved.size() > 0)
    copyBytes(dense, moved);
  return moved;
}

void Array::block_until_ready() const {
  if (device().is_gpu() && !isTraced(*this))
    Gpu::of(device()).synchronize();
}

} // namespace tnp
