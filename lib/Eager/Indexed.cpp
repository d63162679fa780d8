// Cuts the windows into evenly spaced runs, and lists where each starts in memory. So one kernel
// serves all ranks: it takes the array as a matrix that has a row at each element.
#include "Eager/Indexed.h"

#include "Array/Node.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Eager/Launch.h"
#include "Eager/Offsets.h"

namespace tnp::eager {

using core::Dims;

namespace {

/// Its inputs are a matrix, and the numbers of some rows.
core::ValueId gatherRows(core::Program &program, const core::ValueIds &in) {
  const Extent length = program.specs[in[0]].shape.extent(1);
  return program.append(core::Gather{.axes = 0, .window = {1, length}}, in);
}

class Runs {
public:
  /// With `apart`, two runs are the same or do not meet.
  Runs(const Array &x, const Dims &axes, const Shape &window, Operands starts, bool apart = false)
      : node(nodeOf(x)), outerAxes(core::rankOf(window)) {
    // A run takes in the window's axes from the last one outwards, while its elements stay evenly
    // spaced. The axes that are left over multiply the number of runs.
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

  /// Copies each run to a row of `packed`.
  void gatherTo(const Array &packed) const {
    const FusedFunction function{
        reinterpret_cast<const void *>(gatherRows),
        [](std::span<const Spec> specs) { return programOf(specs, gatherRows); }};
    Launch launch(function, packed.device(), /*buffers=*/3, packed.size());
    addMatrix(launch);
    addOffsets(launch);
    addPacked(launch, packed);
    launch.run();
  }

  /// Updates each run, in place, with a row of `packed`.
  void scatterFrom(const Array &packed, core::Update update, bool unique) const {
    const core::Scatter primitive{.update = update, .axes = 0, .unique = unique};
    Launch launch(primitive, packed.device(), /*buffers=*/4, packed.size());
    addMatrix(launch);
    addPacked(launch, packed);
    addOffsets(launch);
    addMatrix(launch);
    launch.run();
  }

private:
  KnownExtent knownLength() const { return length == 1 ? KnownExtent::One : loop(1); }

  /// The kernel clamps its starts to the number of rows. With no bound, it leaves them as they are.
  void addMatrix(auto &launch) const {
    const DType dtype = node.spec.dtype;
    launch.add(
        node.data + lowest * core::infoOf(dtype).bytes, dtype,
        {{kUnboundedExtent, KnownExtent::Unbounded, 1, Stride::Unit},
         {length, knownLength(), stride, stride == 1 || length == 1 ? Stride::Unit : Stride::Any}});
  }

  void addOffsets(auto &launch) const {
    launch.add(nodeOf(list).data, int64, {{list.size(), loop(0), 1, Stride::Unit}});
  }

  void addPacked(auto &launch, const Array &packed) const {
    TNP_ASSERT(isRowMajor(nodeOf(packed)) && packed.size() == list.size() * length,
               "the packed buffer is the runs, one after another");
    launch.add(nodeOf(packed).data, packed.dtype(),
               {{list.size(), loop(0), length, length == 1 ? Stride::Unit : Stride::Any},
                {1, KnownExtent::One, 1, Stride::Unit},
                {length, knownLength(), 1, Stride::Unit}});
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
    // A gather is no view in NumPy, so it must not show what the user writes later.
    return isLent(x) ? copy(window) : window;
  }
  Array windows = allocateArray(result, x.device());
  if (windows.size() > 0)
    Runs(x, primitive.axes, primitive.window, operands.subspan(1)).gatherTo(windows);
  return windows;
}

void scatterInPlace(const core::Scatter &primitive, Operands operands) {
  const Array &result = *operands[0], &updates = *operands[1];
  const Shape window(updates.shape().end() - result.ndim(), updates.shape().end());
  if (updates.size() == 0)
    return;
  if (updates.ndim() == result.ndim() && primitive.update == core::Update::Set &&
      !result.device().is_gpu())
    copyElements(updates, windowView(result, primitive.axes, window, operands.subspan(2)));
  else
    Runs(result, primitive.axes, window, operands.subspan(2), /*apart=*/result.device().is_gpu())
        .scatterFrom(rowMajor(updates), primitive.update, primitive.unique);
}

Array scatter(const core::Scatter &primitive, Operands operands) {
  Array result = copy(*operands[0]);
  detail::SmallVector<const Array *, 4> onCopy(operands.begin(), operands.end());
  onCopy[0] = &result;
  scatterInPlace(primitive, onCopy);
  return result;
}

} // namespace tnp::eager
