// Slices, pads, gathers and scatters.
#include "Codegen/StableHLO/Translations.h"
#include "NDArray/Rules/Starts.h"

using namespace mlir;

namespace tnp::hlo {
using core::concat;
using core::Dims;
using core::range;

namespace {

/// A window whose steps are positive, since StableHLO has no others. It lies inside `whole` even if
/// it is empty.
struct ForwardWindow {
  ForwardWindow(const Shape &whole, const Shape &window, const Dims &first, Dims strides)
      : steps(std::move(strides)) {
    for (auto [axis, count, start, step] :
         llvm::enumerate(window.extents(), first.extents(), steps)) {
      step = core::areIdentical(count, 1) ? 1 : step;
      if (step < 0) {
        reversed.push_back(axis);
        start += (count - 1) * step;
        step = -step;
      }
      starts.push_back(core::clamped(start, 0, whole.extent(axis)));
      ends.push_back(starts.extent(axis) + max((count - 1) * step + 1, 0));
    }
  }

  /// `x`, reversed along the axes whose steps were negative.
  Tensor inOrder(Tensor x) const {
    return reversed.empty()
               ? x
               : make("reverse", nd::specOf(x.value()), {x}, {{"dimensions", listOf(x, reversed)}});
  }

  Dims starts, steps, ends, reversed;
};

/// The starts of a window, counted from the front and inside `whole`.
Tensors clamped(ArrayRef<Tensor> starts, const Dims &axes, const Shape &whole,
                const Shape &window) {
  Tensors all;
  for (auto [start, axis] : llvm::zip_equal(starts, axes))
    all.push_back(nd::clampedStart(start, whole.extent(axis), window.extent(axis)));
  return all;
}

Tensors forEachAxis(Tensor x, const Tensors &starts, const Dims &axes) {
  Tensors all(x.rank(), nd::constant(x.builder(), 0, {{}, int64}));
  for (auto [start, axis] : llvm::zip_equal(starts, axes))
    all[axis] = start;
  return all;
}

Tensor stackedLast(const Tensors &starts) {
  const auto columns = llvm::map_to_vector<4>(
      starts, [](Tensor start) { return start.reshape(concat(start.shape(), 1)); });
  return columns[0].apply(core::Concat{starts[0].rank()}, ArrayRef(columns).drop_front());
}

/// The text of dimension numbers, for windows along the last axes.
Attribute dimensionNumbers(Tensor x, StringRef op, StringRef windowKey, StringRef axesKey,
                           int64_t startRank, const Dims &axes) {
  return attribute(x.value().getContext(),
                   llvm::formatv("{0}<{1} = [{2}], {3} = [{4}], index_vector_dim = {5}>", op,
                                 windowKey, textOf(range(startRank, startRank + x.rank())), axesKey,
                                 textOf(axes), startRank));
}

/// StableHLO does not say which of several updates wins. So each element takes that of the last
/// window that covers it, as the only term of a sum that is not neutral.
Tensor setInOrder(const core::Scatter &p, Tensor x, Tensor updates, const Tensors &starts) {
  using enum core::Update;
  const Shape shape = starts[0].shape();
  const Shape window = core::pick(updates.shape(), range(core::rankOf(shape), updates.rank()));
  // Each window is numbered, and a scatter of the numbers by `max` finds the last one at each
  // element.
  const Tensor numbers =
      starts[0]
          .reshape(shape.product())
          .positionsAlong(0)
          .reshape(shape)
          .repeatAlong(range(core::rankOf(shape), updates.rank()), updates.shape());
  const Tensor last = nd::constant(x.builder(), -1, {x.shape(), int64})
                          .apply(core::Scatter{Max, p.axes}, nd::join(numbers, starts));

  const Tensor winners = select(last.apply(core::Gather{p.axes, window}, starts) == numbers,
                                updates, updates.filledWith(kAddsNothing));
  return select(
      last < 0, x,
      x.filledWith(kAddsNothing)
          .apply(core::Scatter{x.dtype() == bool_ ? Max : Sum, p.axes}, nd::join(winners, starts)));
}

} // namespace

Tensor translate(const core::StridedSlice &p, const Tensors &in) {
  const Tensor x = in[0];
  const ForwardWindow window(x.shape(), p.shape, p.starts, p.steps);
  ImplicitLocOpBuilder &b = x.builder();
  if (!concat(window.starts, window.ends).is_static())
    return window.inOrder(
        make("real_dynamic_slice", {p.shape, x.dtype()},
             {x, vectorOf(b, window.starts), vectorOf(b, window.ends), vectorOf(b, window.steps)}));
  return window.inOrder(make("slice", {p.shape, x.dtype()}, in,
                             {{"start_indices", listOf(x, window.starts)},
                              {"limit_indices", listOf(x, window.ends)},
                              {"strides", listOf(x, window.steps)}}));
}

Tensor translate(const core::Pad &p, const Tensors &in) {
  const Tensor x = in[0];
  const ForwardWindow window(p.shape, x.shape(), p.starts, p.steps);
  Dims after, between;
  for (auto [extent, end, step] :
       llvm::zip_equal(p.shape.extents(), window.ends.extents(), window.steps)) {
    after.push_back(extent - end);
    between.push_back(step - 1);
  }
  ImplicitLocOpBuilder &b = x.builder();
  const Tensors operands{window.inOrder(x), nd::constant(b, 0, {{}, x.dtype()})};
  if (!concat(window.starts, after).is_static())
    return make(
        "dynamic_pad", {p.shape, x.dtype()},
        nd::join(operands, vectorOf(b, window.starts), vectorOf(b, after), vectorOf(b, between)));
  return make("pad", {p.shape, x.dtype()}, operands,
              {{"edge_padding_low", listOf(x, window.starts)},
               {"edge_padding_high", listOf(x, after)},
               {"interior_padding", listOf(x, between)}});
}

Tensor translate(const core::Gather &p, const Tensors &in) {
  const Tensor x = in[0];
  const Tensors starts = clamped(ArrayRef(in).drop_front(), p.axes, x.shape(), p.window);
  if (starts.empty())
    return x.apply(
        core::StridedSlice{p.window, core::repeated(0, x.rank()), core::repeated(1, x.rank())});
  const Spec result{concat(starts[0].shape(), p.window), x.dtype()};
  const NamedAttribute numbers(
      "dimension_numbers",
      dimensionNumbers(x, "gather", "offset_dims", "start_index_map", starts[0].rank(), p.axes));
  if (!p.window.is_static())
    return make("dynamic_gather", result, {x, stackedLast(starts), vectorOf(x.builder(), p.window)},
                numbers);
  const NamedAttribute sizes("slice_sizes", listOf(x, p.window));
  if (starts[0].rank() == 0)
    return make("dynamic_slice", result, nd::join(x, forEachAxis(x, starts, p.axes)), sizes);
  return make("gather", result, {x, stackedLast(starts)}, {sizes, numbers});
}

Tensor translate(const core::Scatter &p, const Tensors &in) {
  const Tensor x = in[0], updates = in[1];
  const int64_t startRank = updates.rank() - x.rank();
  const Shape window = core::pick(updates.shape(), range(startRank, updates.rank()));
  const Tensors given(llvm::drop_begin(in, 2));
  const bool sets = p.update == core::Update::Set;
  const auto update = [&](Tensor old, Tensor next) {
    return sets ? next : combine(static_cast<core::Combiner>(p.update), old, next);
  };
  if (startRank > 0 && sets && !p.unique)
    return setInOrder(p, x, updates, given);
  const Tensors starts = clamped(given, p.axes, x.shape(), window);
  // One window is a slice, which XLA can update in place.
  if (startRank == 0)
    return make("dynamic_update_slice", nd::specOf(x.value()),
                nd::join(x, update(x.apply(core::Gather{p.axes, window}, given), updates),
                         forEachAxis(x, starts, p.axes)));
  return make("scatter", nd::specOf(x.value()), {x, stackedLast(starts), updates},
              {{"scatter_dimension_numbers",
                dimensionNumbers(x, "scatter", "update_window_dims", "scatter_dims_to_operand_dims",
                                 startRank, p.axes)},
               {"unique_indices", x.builder().getBoolAttr(p.unique)}},
              [&](const Tensors &pair) { return update(pair[0], pair[1]); });
}

} // namespace tnp::hlo
