// Turns an offset and strides back into a slice and a transposition.
//
// Most views are a slice of the root, with the axes in some order. One that came through a reshape
// is that of a *frame*: a run of the root's elements, in another shape. For the few that are
// neither, such as a diagonal of a slice, each element's position is computed.
//
// A layout that is not static has its steps instead. A read takes them, and a write undoes them.
#include "Tracing/Variables/Strided.h"

#include "Array/ViewSteps.h"
#include "Tracing/Bind/Bind.h"

#include <algorithm>
#include <numeric>

namespace tnp::tracing {
using core::Dims;
using core::rankOf;

namespace {

/// A layout in the root's elements, without the axes along which it does not move.
struct Moves {
  Moves(const Layout &layout, DType root)
      : first(layout.offset / core::infoOf(root).bytes),
        isPart(itemsize(layout.spec.dtype) < itemsize(root)),
        isImaginary(layout.offset % core::infoOf(root).bytes != 0) {
    for (std::int64_t axis = 0; axis < rankOf(layout.strides); ++axis)
      if (layout.spec.shape[axis] > 1 && layout.strides[axis] != 0) {
        axes.push_back(axis);
        shape.push_back(layout.spec.shape[axis]);
        strides.push_back(layout.strides[axis] / (isPart ? 2 : 1));
      }
  }

  std::int64_t first;
  bool isPart, isImaginary;
  Dims axes, strides;
  Shape shape;
};

struct Frame {
  /// Where its run starts in the flattened root.
  std::int64_t start;
  Shape shape;
  core::StridedSlice slice;
  /// The frame's axis for each axis of the view, and then its other axes.
  Dims order;
};

/// The view as a slice of the frame of `shape` from `start`, if it is one.
std::optional<Frame> fit(const Moves &view, std::int64_t start, const Shape &shape) {
  const Dims dense = core::denseStrides(shape), ones = core::repeated(1, rankOf(shape));
  Frame frame{start, shape, {ones, ones, ones}, {}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    frame.slice.starts[axis] = (view.first - start) / dense[axis] % shape[axis];
  for (std::size_t moving = 0; moving < view.shape.size(); ++moving) {
    const std::int64_t stride = view.strides[moving], count = view.shape[moving];
    const std::int64_t axis =
        std::ranges::find_if(dense, [&](std::int64_t each) { return each <= std::abs(stride); }) -
        dense.begin();
    if (axis == rankOf(shape) || core::contains(frame.order, axis) || stride % dense[axis] != 0)
      return std::nullopt;
    const std::int64_t step = stride / dense[axis];
    if (const std::int64_t last = frame.slice.starts[axis] + (count - 1) * step;
        last < 0 || last >= shape[axis])
      return std::nullopt;
    frame.slice.shape[axis] = count;
    frame.slice.steps[axis] = step;
    frame.order.push_back(axis);
  }
  frame.order = core::concat(frame.order, core::otherAxes(frame.order, rankOf(shape)));
  return frame;
}

std::optional<Frame> findFrame(const Moves &view, const Shape &root) {
  if (std::optional<Frame> own = fit(view, 0, root))
    return own;
  const std::int64_t total = core::elementCount(root);
  if (view.shape.size() == 1)
    return fit(view, 0, total);

  // The frame gets an axis for each of the view's, from the longest stride to the shortest. A row
  // of each is as long as the stride before it.
  Dims byStride = core::range(0, rankOf(view.shape));
  std::ranges::sort(byStride, std::greater(),
                    [&](std::int64_t axis) { return std::abs(view.strides[axis]); });
  std::int64_t lowest = view.first, row = std::abs(view.strides[byStride[0]]);
  const std::int64_t length = view.shape[byStride[0]] * row;
  Shape shape{view.shape[byStride[0]]};
  for (const std::int64_t axis : byStride) {
    lowest += std::min<std::int64_t>(view.strides[axis], 0) * (view.shape[axis] - 1);
    if (axis == byStride[0])
      continue;
    const std::int64_t next = axis == byStride.back() ? 1 : std::gcd(row, view.strides[axis]);
    shape.push_back(std::exchange(row, next) / next);
  }
  return length > total ? std::nullopt : fit(view, std::min(lowest, total - length), shape);
}

Array reshaped(const Array &x, const Shape &shape) {
  return core::surelyEqual(x.shape(), shape) ? x : bind(core::Reshape{shape}, x);
}

Array transposed(const Array &x, const Dims &order) {
  return std::ranges::is_sorted(order) ? x : bind(core::Transpose{order}, x);
}

Array bitcast(const Array &x, DType dtype) {
  return x.dtype() == dtype ? x : bind(core::Bitcast{dtype}, x);
}

Array sliced(const Array &x, const core::StridedSlice &slice) {
  return takesAll(slice, x.shape()) ? x : bind(slice, x);
}

Array filled(Extent value, const Shape &shape) {
  if (value.is_static())
    return constant(value.value(), {shape, int64});
  const Array one = bind(core::ExtentValue{value});
  return shape.empty() ? one : bind(core::Broadcast{shape, {}}, one);
}

/// `first`, `first + step` and so on along `axis` of `shape`.
Array positions(Extent first, std::int64_t step, const Shape &shape, std::int64_t axis) {
  const Shape line = shape.extent(axis);
  const Array steps = bind(core::Arithmetic{core::Opcode::Multiply},
                           bind(core::Iota{shape.extent(axis)}), filled(step, line));
  return bind(core::Broadcast{shape, axis},
              bind(core::Arithmetic{core::Opcode::Add}, steps, filled(first, line)));
}

/// The position of each element of `view` in the flattened root.
Array positionsOf(const Moves &view) {
  Array sum = constant(view.first, {view.shape, int64});
  for (std::int64_t axis = 0; axis < rankOf(view.shape); ++axis)
    sum = bind(core::Arithmetic{core::Opcode::Add}, sum,
               positions(0, view.strides[axis], view.shape, axis));
  return sum;
}

/// `x`, with `values` where `slice` would read them.
Array insertSlice(const Array &x, core::StridedSlice slice, Array values) {
  // A window runs forwards, so the values are reversed along an axis that runs backwards.
  const Dims ones = core::repeated(1, x.ndim());
  core::StridedSlice reversal{slice.shape, core::repeated(0, x.ndim()), ones};
  Dims skipping;
  for (std::int64_t axis = 0; axis < x.ndim(); ++axis) {
    if (slice.steps[axis] < 0) {
      const Extent last = slice.shape.extent(axis) - 1;
      reversal.starts.set(axis, last);
      reversal.steps[axis] = -1;
      slice.starts.set(axis, slice.starts.extent(axis) + (last * slice.steps[axis]));
      slice.steps[axis] = -slice.steps[axis];
    }
    if (slice.steps[axis] > 1)
      skipping.push_back(axis);
  }
  values = sliced(values, reversal);
  if (core::surelyEqual(slice.shape, x.shape()))
    return values;

  // It has no gaps either, so there is one window for each position along an axis that skips.
  const Shape windows = core::pick(slice.shape, skipping);
  Shape window = slice.shape;
  core::Scatter scatter{core::Update::Set, {}, /*unique=*/true};
  Arrays operands{x, {}};
  for (std::int64_t axis = 0, skipped = 0; axis < x.ndim(); ++axis) {
    const Extent start = slice.starts.extent(axis);
    if (slice.steps[axis] > 1) {
      window.set(axis, 1);
      operands.push_back(positions(start, slice.steps[axis], windows, skipped++));
    } else if (!core::surelyEqual(start, 0)) {
      operands.push_back(filled(start, windows));
    } else {
      continue;
    }
    scatter.axes.push_back(axis);
  }
  operands[1] =
      reshaped(transposed(values, core::concat(skipping, core::otherAxes(skipping, x.ndim()))),
               core::concat(windows, window));
  return bindAll(scatter, operands);
}

core::StridedSlice runOf(const Frame &frame) {
  return {core::elementCount(frame.shape), frame.start, 1};
}

Array contentsOf(const Frame &frame, const Array &root) {
  const bool isAll = core::elementCount(frame.shape) == root.size();
  return reshaped(isAll ? root : bind(runOf(frame), reshaped(root, root.size())), frame.shape);
}

/// The result has the view's elements in their order, in any shape.
Array read(const Array &root, const Moves &view) {
  if (const std::optional<Frame> frame = findFrame(view, root.shape())) {
    const Array slice = sliced(contentsOf(*frame, root), frame->slice);
    // Where only axes of one element are out of order, the reshape that follows will do.
    const bool isInOrder =
        std::is_sorted(frame->order.begin(), frame->order.begin() + view.shape.size());
    return isInOrder ? slice : transposed(slice, frame->order);
  }
  return bind(core::Gather{0, 1}, reshaped(root, root.size()), positionsOf(view));
}

Array write(const Array &root, const Moves &view, const Array &values) {
  const std::optional<Frame> frame = findFrame(view, root.shape());
  if (!frame)
    return reshaped(bind(core::Scatter{core::Update::Set, 0}, reshaped(root, root.size()),
                         reshaped(values, core::concat(view.shape, 1)), positionsOf(view)),
                    root.shape());
  const bool isInOrder =
      std::is_sorted(frame->order.begin(), frame->order.begin() + view.shape.size());
  const Array slice =
      isInOrder ? reshaped(values, frame->slice.shape)
                : transposed(reshaped(values, core::pick(frame->slice.shape, frame->order)),
                             core::inversePermutation(frame->order));
  const Array contents = insertSlice(contentsOf(*frame, root), frame->slice, slice);
  if (contents.size() == root.size())
    return reshaped(contents, root.shape());
  return reshaped(
      insertSlice(reshaped(root, root.size()), runOf(*frame), reshaped(contents, contents.size())),
      root.shape());
}

/// The complex `x`, with `values` for one of its parts.
Array withPart(const Array &x, bool isImaginary, const Array &values) {
  const Array other = reshaped(bind(core::Part{!isImaginary}, x), values.shape());
  return isImaginary ? bind(core::MakeComplex{}, other, values)
                     : bind(core::MakeComplex{}, values, other);
}

Array operandOf(const Array &root, const Layout::Step &step) {
  return step.parent == Layout::whole(root.spec()) ? root : readThrough(root, step.parent);
}

/// The operand of `step`, with `values` in the place of its result.
Array undo(const Array &root, const Layout::Step &step, const Array &values) {
  const auto &[parent, primitive] = step;
  if (const auto *slice = std::get_if<core::StridedSlice>(&primitive))
    return insertSlice(operandOf(root, step), *slice, values);
  if (const auto *transpose = std::get_if<core::Transpose>(&primitive))
    return transposed(values, core::inversePermutation(transpose->permutation));
  if (const auto *part = std::get_if<core::Part>(&primitive))
    return withPart(operandOf(root, step), part->imaginary, values);
  // A broadcast that repeats nothing is a reshape.
  return reshaped(bitcast(values, parent.spec.dtype), parent.spec.shape);
}

} // namespace

Array readThrough(const Array &root, const Layout &layout) {
  if (layout.step)
    return tracing::bind(layout.step->primitive, operandOf(root, *layout.step));
  if (!layout.isStatic())
    return bind(core::Reshape{layout.spec.shape}, root);
  if (layout.size() == 0)
    return constant(0, layout.spec);
  const Moves view(layout, root.dtype());
  Array elements = read(root, view);
  if (view.isPart)
    elements = bind(core::Part{view.isImaginary}, elements);
  elements = bitcast(elements, layout.spec.dtype);
  if (layout.repeats())
    return bind(core::Broadcast{layout.spec.shape, view.axes}, reshaped(elements, view.shape));
  // A tape tells arrays apart by identity, so a view is never the root itself.
  return &nodeOf(elements) == &nodeOf(root) ? bind(core::Reshape{layout.spec.shape}, root)
                                            : reshaped(elements, layout.spec.shape);
}

Array writeThrough(const Array &root, const Layout &layout, const Array &values) {
  TNP_ASSERT(core::surelyEqual(values.spec(), layout.spec) && !layout.repeats(),
             "each value has its own place");
  if (core::surelyEmpty(layout.spec.shape))
    return root;
  if (layout.step)
    return writeThrough(root, layout.step->parent, undo(root, *layout.step, values));
  if (!layout.isStatic())
    return values;
  const Moves view(layout, root.dtype());
  if (!view.isPart)
    return write(root, view, bitcast(values, root.dtype()));
  const Array given = bitcast(values, core::realOf(root.dtype()));
  return write(root, view, withPart(read(root, view), view.isImaginary, given));
}

} // namespace tnp::tracing
