// A kernel's layout class is which axis of each operand is contiguous, if any; and for a product,
// which of its sides have extent 1.
#include "Eager/FixedRank.h"

#include "Array/Node.h"
#include "Eager/Kernels.h"
#include "Runtime/Blocking.h"
#include "Runtime/Threads.h"

namespace tnp::eager {

constexpr std::uint32_t kRank = 3, kNoAxis = kRank;

/// An axis of extent 1 has any stride that suits, but is the last choice.
static std::uint32_t contiguousAxis(const Node &node) {
  for (std::uint32_t axis = kRank; axis-- > 0;)
    if (node.strides[axis] == 1 && node.spec.shape[axis] > 1)
      return axis;
  return node.spec.shape[1] == 1 ? 1 : kNoAxis;
}

static const compiler::Executable *compile(KernelKey key, const core::Primitive &primitive,
                                           Operands operands, std::int64_t resultRank) {
  const bool isProduct = operands.size() == 2;
  std::vector<Spec> specs;
  std::vector<core::Dims> strides;
  for (const Array *operand : operands) {
    // The loops are batch, rows, depth and columns. A reduction has no columns.
    const core::Dims loops = specs.empty() ? core::Dims{0, 1, 2} : core::Dims{0, 2, 3};
    Shape &shape = specs.emplace_back(operand->spec()).shape;
    for (std::uint32_t axis = 0; axis < kRank; ++axis)
      if (!isProduct || axis == 0 || shape[axis] != 1)
        shape[axis] = placeholderExtent(loops[axis]);
    strides.push_back(core::repeated(compiler::kAnyStride, kRank));
    if (const std::uint32_t axis = contiguousAxis(nodeOf(*operand)); axis != kNoAxis)
      strides.back()[axis] = 1;
  }

  core::Dims &resultStrides =
      strides.emplace_back(core::repeated(compiler::kAnyStride, resultRank));
  resultStrides.back() = 1;
  if (isProduct && specs[1].shape[2] == 1)
    resultStrides[1] = 1;
  return addKernel(key, operands.empty() ? core::Iota{placeholderExtent(0)} : primitive, specs,
                   strides);
}

void runFixedRank(const core::Primitive &primitive, Operands operands, const Array &result,
                  const Shape &resultShape) {
  std::int64_t largest = core::elementCount(result.shape());
  if (largest == 0)
    return;
  detail::SmallVector<void *, 3> buffers;
  detail::SmallVector<std::int64_t, 18> layout;
  std::uint32_t layoutClass = 0;

  for (const Array *operand : operands) {
    const Node &node = nodeOf(*operand);
    largest = std::max(largest, core::elementCount(node.spec.shape));
    buffers.push_back(node.data);
    layout.append(node.spec.shape);
    layout.append(node.strides);
    layoutClass = layoutClass << 2 | contiguousAxis(node);
    if (operands.size() == 2)
      for (const int axis : {1, 2})
        layoutClass = layoutClass << 1 | (node.spec.shape[axis] == 1 ? 1 : 0);
  }
  buffers.push_back(nodeOf(result).data);
  layout.append(resultShape);
  layout.append(core::denseStrides(resultShape));

  const KernelKey key = kernelKey(primitive, (operands.empty() ? result : *operands.back()).dtype(),
                                  layoutClass, result.device());
  const compiler::Executable *kernel = findKernel(key);
  if (!kernel)
    kernel = compile(key, primitive, operands, core::rankOf(resultShape));
  runtime::prepareThread();
  const runtime::BlockingSection running(largest >= runtime::kLongWorkElements);
  kernel->runKernel(buffers.data(), layout.data());
}

} // namespace tnp::eager
