// Reading and updating what an index selects: by a slice if that will do, else by a gather or a
// scatter.
#include "NumPy/Index.h"
#include "tnp/elementwise.h"
#include "tnp/manipulation.h"

#include <algorithm>

namespace tnp {

using namespace numpy;
using core::concat;
using core::rankOf;
using core::Update;

namespace {

/// An index as the operands of a gather. Its starts have the axes of the index arrays, and then one
/// for each slice that skips or goes backwards.
struct Windows {
  explicit Windows(const ParsedIndex &index) : startShape(index.arrayShape) {
    for (const ParsedIndex::Axis &axis : index.axes)
      if (axis.step != 1)
        startShape.push_back(axis.count);
    const std::int64_t arrayRank = rankOf(index.arrayShape);
    std::int64_t nextStrided = arrayRank, nextWhole = rankOf(startShape);
    for (const ParsedIndex::Axis &axis : index.axes) {
      if (axis.step != 1)
        addStarts(arange(axis.count) * axis.step + axis.start, nextStrided);
      else if (axis.positions)
        addStarts(*axis.positions, arrayRank - axis.positions->ndim());
      else if (axis.start > 0 || (axes.empty() && !startShape.empty()))
        addStarts(asarray(axis.start), 0);
      window.push_back(axis.step == 1 ? axis.count : 1);
      if (axis.isKept)
        order.push_back(axis.step == 1 ? nextWhole++ : nextStrided++);
      if (axis.isKept && axis.step == 1)
        keptWindow.push_back(axis.count);
    }
    for (std::int64_t axis = 0; axis < arrayRank; ++axis)
      order.insert(index.keptBeforeArrays + axis, axis);
  }

  void addStarts(const Array &positions, std::int64_t firstAxis) {
    axes.push_back(rankOf(window));
    const Dims along = core::range(firstAxis, firstAxis + positions.ndim());
    starts.push_back(positions.shape() == startShape
                         ? positions
                         : bind(core::Broadcast{startShape, along}, positions));
  }

  /// What a gather gives, without the axes that the index drops.
  Shape gatheredShape() const { return concat(startShape, keptWindow); }

  Shape startShape, window, keptWindow;
  Dims axes;
  Arrays starts;
  /// Takes `gatheredShape` to the order in which NumPy has those axes.
  Dims order;
};

Array reshapeIfNeeded(const Array &x, const Shape &shape) {
  return x.shape() == shape ? x : x.reshape(shape);
}

Array reorder(const Array &x, const Dims &order) {
  return std::ranges::is_sorted(order) ? x : bind(core::Transpose{order}, x);
}

Array read(const Array &x, std::span<const Index> items, IndexOptions options) {
  const ParsedIndex index(x.shape(), items, options.mode);
  core::checkSpec("index", {index.shape, x.dtype()});
  if (!index.hasPositions()) {
    core::StridedSlice slice;
    for (const ParsedIndex::Axis &axis : index.axes) {
      slice.shape.push_back(axis.count);
      slice.starts.push_back(axis.start);
      slice.steps.push_back(axis.step);
    }
    return reshapeIfNeeded(bind(slice, x), index.shape);
  }
  // An array that has no elements fails the check of any position.
  if (x.size() == 0 || core::elementCount(index.shape) == 0)
    return zeros(index.shape, x.dtype());
  Windows windows(index);
  windows.starts.insert(windows.starts.begin(), x);
  const Array gathered =
      bindAll(core::Gather{windows.axes, windows.window, index.isUnique}, windows.starts);
  return reshapeIfNeeded(reorder(reshapeIfNeeded(gathered, windows.gatheredShape()), windows.order),
                         index.shape);
}

Array combine(Update update, const Array &old, const Array &values) {
  constexpr std::array kCombiners{add, multiply, maximum, minimum};
  return update == Update::Set ? values : kCombiners[static_cast<std::size_t>(update)](old, values);
}

/// The elements that `items` selects, if those are one mask among whole axes.
std::optional<Array> maskOf(const Array &x, std::span<const Index> items) {
  const auto isWhole = [](const Index &index) {
    const auto *range = std::get_if<Slice>(&index.item());
    return range ? !range->start && !range->stop && range->step == 1
                 : std::holds_alternative<Ellipsis>(index.item());
  };
  const auto found = std::ranges::find_if_not(items, isWhole);
  const Array *mask = found == items.end() ? nullptr : std::get_if<Array>(&found->item());
  if (!mask || mask->dtype() != bool_ || !std::all_of(found + 1, items.end(), isWhole))
    return std::nullopt;
  const bool followsEllipsis = std::any_of(items.begin(), found, [](const Index &index) {
    return std::holds_alternative<Ellipsis>(index.item());
  });
  const std::int64_t first =
      followsEllipsis ? x.ndim() - mask->ndim() - (items.end() - found - 1) : found - items.begin();
  const Dims axes = core::range(first, first + mask->ndim());
  if (std::ssize(items) + mask->ndim() - 1 > x.ndim() + (followsEllipsis ? 1 : 0) ||
      core::pick(x.shape(), axes) != mask->shape())
    return std::nullopt;
  return bind(core::Broadcast{x.shape(), axes}, *mask);
}

Array write(std::string_view function, Update update, const Array &x, std::span<const Index> items,
            Array values, IndexOptions options) {
  if (x.dtype() == bool_ && (update == Update::Sum || update == Update::Prod))
    update = update == Update::Sum ? Update::Max : Update::Min;
  // This needs no count of the mask's elements, so it compiles.
  if (const std::optional<Array> mask = values.ndim() == 0 ? maskOf(x, items) : std::nullopt)
    return where(*mask, combine(update, x, conform(function, values, x.spec())), x);

  const ParsedIndex index(x.shape(), items, options.mode);
  while (values.ndim() > rankOf(index.shape) && values.shape()[0] == 1)
    values = squeeze(values, 0);
  checkBroadcastsTo(function, values.shape(), index.shape);
  values = conform(function, values, {index.shape, x.dtype()});
  if (x.size() == 0 || values.size() == 0)
    return trace::alias(x, /*weak=*/false);
  Windows windows(index);
  const Array ordered = reshapeIfNeeded(values, core::pick(windows.gatheredShape(), windows.order));
  const Array updates = reshapeIfNeeded(
      reorder(ordered, core::inversePermutation(windows.order)),
      concat(windows.starts.empty() ? Shape() : windows.startShape, windows.window));
  windows.starts.insert(windows.starts.begin(), {x, updates});
  return bindAll(core::Scatter{update, windows.axes, index.isUnique}, windows.starts);
}

std::vector<Index> dynamicSlices(std::string_view function, const Array &x, const Arrays &starts,
                                 const Shape &sizes) {
  if (starts.size() != x.shape().size() || sizes.size() != starts.size())
    fail<ValueError>(function, ": needs a start and a size for each axis of ", x.shape(), ", got ",
                     starts.size(), " starts and the sizes ", sizes);
  std::vector<Index> items;
  for (const Array &start : starts)
    items.emplace_back(ds(start, sizes[items.size()]));
  return items;
}

} // namespace

Array Array::index(std::span<const Index> items) const { return read(*this, items, {}); }
Array Selection::get(IndexOptions options) const { return read(array_, items_, options); }

Array Selection::set(const Array &values, IndexOptions options) const {
  return write("at.set", Update::Set, array_, items_, values, options);
}

Array Selection::add(const Array &values, IndexOptions options) const {
  return write("at.add", Update::Sum, array_, items_, values, options);
}

Array Selection::multiply(const Array &values, IndexOptions options) const {
  return write("at.multiply", Update::Prod, array_, items_, values, options);
}

Array Selection::min(const Array &values, IndexOptions options) const {
  return write("at.min", Update::Min, array_, items_, values, options);
}

Array Selection::max(const Array &values, IndexOptions options) const {
  return write("at.max", Update::Max, array_, items_, values, options);
}

Array dynamic_slice(const Array &operand, const Arrays &start_indices, const Shape &slice_sizes) {
  return operand.index(dynamicSlices("dynamic_slice", operand, start_indices, slice_sizes));
}

Array dynamic_update_slice(const Array &operand, const Array &update, const Arrays &start_indices) {
  return Selection(operand,
                   dynamicSlices("dynamic_update_slice", operand, start_indices, update.shape()))
      .set(update);
}

} // namespace tnp
