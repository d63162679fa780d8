// Cuts the windows into evenly spaced runs, and lists where each starts in memory. So one kernel
// serves all ranks: it takes the array as a matrix that has a row at each element.
#include "Eager/Indexed.h"

#include "Array/Node.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Eager/Kernels.h"
#include "Eager/Offsets.h"
#include "Runtime/Blocking.h"
#include "Runtime/Threads.h"

#include <numeric>

namespace tnp::eager {

using core::Dims;

namespace {

/// The kernel clamps to this many rows, which leaves every offset as it is.
constexpr std::int64_t kAnyRows = std::int64_t{1} << 48;

class Runs {
public:
  /// With `apart`, two runs are the same or do not meet.
  Runs(const Array &x, const Dims &axes, const Shape &window, Operands starts, bool apart = false)
      : node(nodeOf(x)), outerAxes(core::rankOf(window)) {
    const auto continuesRun = [&](std::int64_t axis) {
      return window[axis] == 1 || ((length == 1 || node.strides[axis] == stride * length) &&
                                   !(apart && core::contains(axes, axis)));
    };
    for (; outerAxes > 0 && continuesRun(outerAxes - 1); --outerAxes) {
      stride = length == 1 ? node.strides[outerAxes - 1] : stride;
      length *= window[outerAxes - 1];
    }
    // Offsets count from the lowest address, so that none is negative.
    for (std::size_t axis = 0; axis < window.size(); ++axis)
      lowest += std::min<std::int64_t>(node.strides[axis], 0) * (x.shape()[axis] - 1);
    list = listOffsets(x, axes, window, starts, outerAxes, -lowest);
  }

  /// Calls the kernel of `primitive`, which is about axis 0. `packed` holds a row for each run.
  void launch(const core::Primitive &primitive, const Array &packed, bool unique) const {
    const bool isScatter = std::holds_alternative<core::Scatter>(primitive);
    const std::uint32_t layoutClass = (length == 1   ? 0
                                       : stride == 1 ? 1
                                                     : 2) *
                                          2 +
                                      (unique ? 1 : 0);
    const KernelKey key = kernelKey(primitive, packed.dtype(), layoutClass, packed.device());
    const compiler::Executable *kernel = findKernel(key);
    if (!kernel)
      kernel = compile(key, primitive, packed.dtype());

    void *matrix = node.data + lowest * core::infoOf(packed.dtype()).bytes;
    void *offsets = nodeOf(list).data;
    const std::int64_t count = list.size();
    const Dims ofMatrix{kAnyRows, length, 1, stride}, ofList{count, 1};
    const Dims ofPacked{count, 1, length, length, 1, 1};
    runtime::prepareThread();
    const runtime::BlockingSection running(packed.size() >= runtime::kLongWorkElements);
    if (isScatter)
      kernel->runKernel(std::array<void *, 4>{matrix, nodeOf(packed).data, offsets, matrix}.data(),
                        core::concat(ofMatrix, ofPacked, ofList, ofMatrix).data());
    else
      kernel->runKernel(std::array<void *, 3>{matrix, offsets, nodeOf(packed).data}.data(),
                        core::concat(ofMatrix, ofList, ofPacked).data());
  }

private:
  const compiler::Executable *compile(KernelKey key, core::Primitive primitive, DType dtype) const {
    const std::int64_t count = placeholderExtent(0), run = length == 1 ? 1 : placeholderExtent(1);
    const Spec matrix{{kAnyRows, run}, dtype}, starts{count, int64};
    const Dims ofMatrix{1, stride == 1 || length == 1 ? 1 : compiler::kAnyStride}, ofList{1};
    const Dims ofPacked{length == 1 ? 1 : compiler::kAnyStride, 1, 1};
    if (auto *gather = std::get_if<core::Gather>(&primitive)) {
      gather->window = {1, run};
      return addKernel(key, primitive, {matrix, starts}, {ofMatrix, ofList, ofPacked});
    }
    return addKernel(key, primitive, {matrix, {{count, 1, run}, dtype}, starts},
                     {ofMatrix, ofPacked, ofList, ofMatrix});
  }

  const Node &node;
  std::int64_t outerAxes;
  std::int64_t length = 1, stride = 1, lowest = 0;
  Array list;
};

/// A single window needs no kernel of its own. On a GPU, reading its starts would mean waiting.
Array windowView(const Array &x, const Dims &axes, const Shape &window, Operands starts) {
  std::int64_t offset = 0;
  for (std::size_t position = 0; position < axes.size(); ++position) {
    const std::int64_t axis = axes[position], extent = x.shape()[axis];
    offset += core::clampStart(readScalar(*starts[position]).as<std::int64_t>(), extent,
                               extent - window[axis]) *
              nodeOf(x).strides[axis];
  }
  return makeView(x, window, nodeOf(x).strides, offset);
}

} // namespace

Array gather(const core::Gather &primitive, Operands operands, const Spec &result) {
  const Array &x = *operands[0];
  if (result.shape.size() == primitive.window.size() && x.size() > 0 && !x.device().is_gpu()) {
    const Array window = windowView(x, primitive.axes, primitive.window, operands.subspan(1));
    return isLent(x) ? copy(window) : window;
  }
  Array windows = allocateArray(result, x.device());
  if (windows.size() > 0)
    Runs(x, primitive.axes, primitive.window, operands.subspan(1))
        .launch(core::Gather{0, {}}, windows, false);
  return windows;
}

Array scatter(const core::Scatter &primitive, Operands operands) {
  Array result = copy(*operands[0]);
  const Array &updates = *operands[1];
  const Shape window(updates.shape().end() - result.ndim(), updates.shape().end());
  if (updates.size() == 0)
    return result;
  if (updates.ndim() == result.ndim() && primitive.update == core::Update::Set &&
      !result.device().is_gpu())
    copyElements(updates, windowView(result, primitive.axes, window, operands.subspan(2)));
  else
    Runs(result, primitive.axes, window, operands.subspan(2), /*apart=*/result.device().is_gpu())
        .launch(core::Scatter{primitive.update, 0, primitive.unique}, rowMajor(updates),
                primitive.unique);
  return result;
}

} // namespace tnp::eager
