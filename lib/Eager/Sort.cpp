// Takes the array as a row-major matrix, whose rows are sorted.
#include "Eager/Sort.h"

#include "Array/Node.h"
#include "Eager/Copies.h"
#include "Eager/Kernels.h"
#include "Runtime/Blocking.h"
#include "Runtime/Sort.h"

namespace tnp::eager {

Array sort(const core::Sort &primitive, const Array &x, const Spec &result) {
  const Array dense = rowMajor(x);
  Array sorted = allocateArray(result, x.device());
  if (x.size() == 0)
    return sorted;
  const std::int64_t length = x.shape().back(), rows = x.size() / length;
  const std::array<void *, 2> buffers{nodeOf(dense).data, nodeOf(sorted).data};
  const std::uint32_t positions = primitive.positions ? 1 : 0;
  const runtime::BlockingSection running(x.size() >= runtime::kLongWorkElements);
  if (!x.device().is_gpu()) {
    runtime::sortRows(buffers[0], buffers[1], rows, length, static_cast<std::int64_t>(x.dtype()),
                      positions);
    return sorted;
  }
  const KernelKey key = kernelKey(primitive, x.dtype(), positions, x.device());
  const compiler::Executable *kernel = findKernel(key);
  const core::Dims layout{rows, length, length, 1}, strides{compiler::kAnyStride, 1};
  if (!kernel)
    kernel = addKernel(key, primitive, {{{placeholderExtent(0), placeholderExtent(1)}, x.dtype()}},
                       {strides, strides});
  kernel->runKernel(buffers.data(), core::concat(layout, layout).data());
  return sorted;
}

} // namespace tnp::eager
