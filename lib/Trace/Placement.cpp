// Copies arrays between devices.
#include "Trace/Placement.h"

#include "Runtime/Cuda/Gpu.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Eager/Views.h"
#include "Trace/Trace.h"

namespace tnp {
using namespace tracing;
using cuda::Gpu;

/// Both are row-major.
static void transfer(const Array &from, const Array &to) {
  const std::size_t bytes = to.size() * itemsize(to.dtype());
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

// What a broadcast repeats travels once.
Array tracing::moveTo(const Array &x, Device device) {
  if (concreteNodeOf(x).device == device)
    return x;
  const Array distinct = eager::withoutRepeats(x);
  Array moved = allocateArray(distinct.spec(), device);
  if (moved.size() > 0)
    transfer(eager::rowMajor(distinct), moved);
  if (distinct.shape() != x.shape())
    moved = eager::broadcastView(moved, {x.shape(), core::range(0, x.ndim())});
  setWeak(moved, x.is_weak());
  return moved;
}

Arrays tracing::moveTo(Operands operands, Device device) {
  Arrays moved;
  for (const Array *operand : operands)
    moved.push_back(moveTo(*operand, device));
  return moved;
}

Array Array::on_host() const { return moveTo(Trace::valueOf(*this), {}); }

Array Array::to_device(Device target) const {
  const DeviceScope scope(target);
  Array moved = alias(*this);
  moved.block_until_ready();
  return moved;
}

void Array::block_until_ready() const {
  if (device().is_gpu() && !isTraced(*this))
    Gpu::of(device()).synchronize();
}

} // namespace tnp
