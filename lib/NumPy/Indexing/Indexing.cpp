// Reading and updating what an index selects: by a slice if that will do, else by a gather or a
// scatter.
#include "NumPy/Indexing/Indexing.h"

#include "Array/Placement.h"
#include "NumPy/Indexing/Index.h"
#include "NumPy/Library.h"
#include "tnp/detail/observers.h"

#include <algorithm>

namespace tnp {

using namespace numpy;
using core::rankOf;
using core::Update;

namespace {

/// An index as the operands of a gather. Its starts have the axes of the index arrays, and then one
/// for each slice that skips or goes backwards.
struct Windows {
  explicit Windows(const ParsedIndex &index) : startShape(index.arrayShape) {
    for (const ParsedIndex::Axis &axis : index.axes)
      if (!axis.isDense())
        startShape.push_back(axis.count);
    const std::int64_t arrayRank = rankOf(index.arrayShape);
    std::int64_t nextStrided = arrayRank, nextWhole = rankOf(startShape);
    for (const ParsedIndex::Axis &axis : index.axes) {
      if (!axis.isDense())
        addStarts(arange(axis.count) * axis.step + axis.start, nextStrided);
      else if (axis.positions)
        addStarts(*axis.positions, arrayRank - axis.positions->ndim());
      else if (!surelyEqual(axis.start, 0) || (axes.empty() && !startShape.empty()))
        addStarts(axis.start.is_static() ? tracing::constant(axis.start.value(), {{}, int64})
                                         : bind(core::ExtentValue{axis.start}),
                  0);
      window.push_back(axis.isDense() ? axis.count : 1);
      if (axis.isKept)
        order.push_back(axis.isDense() ? nextWhole++ : nextStrided++);
      if (axis.isKept && axis.isDense())
        keptWindow.push_back(axis.count);
    }
    for (std::int64_t axis = 0; axis < arrayRank; ++axis)
      order.insert(index.keptBeforeArrays + axis, axis);
  }

  void addStarts(const Array &positions, std::int64_t firstAxis) {
    axes.push_back(rankOf(window));
    const Dims along = core::range(firstAxis, firstAxis + positions.ndim());
    const Array own = positions.shape().is_static() && startShape.is_static()
                          ? positions
                          : conform("index", positions, {core::pick(startShape, along), int64});
    starts.push_back(
        surelyEqual(own.shape(), startShape) ? own : bind(core::Broadcast{startShape, along}, own));
  }

  /// What a gather gives, without the axes that the index drops.
  Shape gatheredShape() const { return core::concat(startShape, keptWindow); }

  Shape startShape, window, keptWindow;
  Dims axes;
  Arrays starts;
  /// Takes `gatheredShape` to the order in which NumPy has those axes.
  Dims order;
};

Array reshapeIfNeeded(const Array &x, const Shape &shape) {
  return surelyEqual(x.shape(), shape) ? x : bind(core::Reshape{shape}, x);
}

Array reorder(const Array &x, const Dims &order) {
  return std::ranges::is_sorted(order) ? x : bind(core::Transpose{order}, x);
}

/// If the index is one mask of several axes, which are one run in memory, or a traced one of none:
/// a view of `x` that makes one axis of those, and the index to match. That needs one list of
/// positions instead of one for each axis.
std::optional<std::pair<Array, Index>> flattenMask(const Array &x, std::span<const Index> items) {
  const auto *mask = items.size() == 1 ? std::get_if<Array>(&Access::item(items[0])) : nullptr;
  if (!mask || mask->dtype() != bool_ || mask->ndim() == 1 || mask->ndim() > x.ndim())
    return std::nullopt;
  const bool isTraced = isUnreadable(*mask);
  if (!isTraced && (mask->ndim() == 0 || !x.is_contiguous() || !detail::is_unobserved()))
    return std::nullopt;
  requireMaskFits(*mask, x.shape(), 0);
  const Shape merged = core::takeFront(x.shape(), mask->ndim());
  if (!surelyEqual(merged, mask->shape()))
    return std::nullopt;
  const Array flat =
      x.reshape(core::concat(merged.product(), core::dropFront(x.shape(), mask->ndim())));
  Array flags = ravel(*mask);
  if (isTraced)
    shareListing(*mask, flags);
  return std::pair(flat, Index(std::move(flags)));
}

Array read(const Array &x, const ParsedIndex &index) {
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
  if (surelyEmpty(x.shape()) || surelyEmpty(index.shape)) {
    const arrays::OperationScope scope(x);
    return zeros(index.shape, x.dtype());
  }
  Windows windows(index);
  windows.starts.insert(windows.starts.begin(), x);
  const Array gathered =
      bindAll(core::Gather{windows.axes, windows.window, index.isUnique}, windows.starts);
  return reshapeIfNeeded(reorder(reshapeIfNeeded(gathered, windows.gatheredShape()), windows.order),
                         index.shape);
}

Array read(const Array &x, std::span<const Index> items, const IndexOptions &options) {
  if (const auto flat = flattenMask(x, items))
    return read(flat->first, {&flat->second, 1}, options);
  const ParsedIndex index(x.shape(), items, options.mode);
  Array selected = read(x, index);
  // One integer for each axis gives a scalar in NumPy, unless there is an ellipsis too.
  const bool isScalar = selected.ndim() == 0 && std::ssize(items) == x.ndim();
  return isScalar && !index.hasPositions() ? tracing::unshared(selected) : std::move(selected);
}

[[noreturn]] void failToCombine(std::string_view function, DType own, DType given) {
  fail<TypeError>(function, ": cannot combine ", own, " with ", given, " in place; use astype");
}

Array combine(Update update, const Array &old, const Array &values) {
  constexpr std::array kCombiners{add, multiply, maximum, minimum};
  return update == Update::Set ? values : kCombiners[static_cast<std::size_t>(update)](old, values);
}

/// If `items` holds one mask and no other array: puts whole slices in its place, and gives the
/// mask, stretched over what those items select.
std::optional<Array> takeOutMask(const Array &x, std::vector<Index> &items) {
  const auto isArray = [](const Index &index) {
    return std::holds_alternative<Array>(Access::item(index));
  };
  const auto found = std::ranges::find_if(items, isArray);
  if (std::ranges::count_if(items, isArray) != 1 ||
      std::get<Array>(Access::item(*found)).dtype() != bool_)
    return std::nullopt;
  const Array mask = std::get<Array>(Access::item(*found));
  const auto place = items.insert(items.erase(found), mask.ndim(), slice());
  const Shape shape = ParsedIndex(x.shape(), items, "clip").shape;
  const auto givesAxis = [](const Index &index) {
    return !std::holds_alternative<std::int64_t>(Access::item(index));
  };
  const bool followsEllipsis = std::any_of(items.begin(), place, [](const Index &index) {
    return std::holds_alternative<Ellipsis>(Access::item(index));
  });
  const std::int64_t first = followsEllipsis
                                 ? rankOf(shape) - std::count_if(place, items.end(), givesAxis)
                                 : std::count_if(items.begin(), place, givesAxis);
  const Dims axes = core::range(first, first + mask.ndim());
  const Shape covered = core::pick(shape, axes);
  if (!covered.is_static() || !mask.shape().is_static()) {
    requireMaskFits(mask, shape, first);
    if (!surelyEmpty(mask.shape()))
      return bind(core::Broadcast{shape, axes}, fitted(mask, covered));
  }
  if (!surelyEqual(covered, mask.shape()))
    return std::nullopt;
  return bind(core::Broadcast{shape, axes}, mask);
}

Array write(std::string_view function, Update update, const Array &x, const ParsedIndex &index,
            Array values, const tracing::InPlaceWrite *inPlace) {
  values = conformValues(function, std::move(values), {index.shape, x.dtype()});
  if (surelyEmpty(x.shape()) || surelyEmpty(values.shape()))
    return inPlace ? x : tracing::unshared(tracing::alias(x, /*weak=*/false));
  if (!index.hasPositions() && surelyEqual(countOf(values), countOf(x)) &&
      std::ranges::all_of(index.axes, &ParsedIndex::Axis::isDense))
    return tracing::unshared(
        tracing::alias(combine(update, x, reshapeIfNeeded(values, x.shape())), /*weak=*/false));
  Windows windows(index);
  const Array ordered = reshapeIfNeeded(values, core::pick(windows.gatheredShape(), windows.order));
  const Array updates = reshapeIfNeeded(
      reorder(ordered, core::inversePermutation(windows.order)),
      core::concat(windows.starts.empty() ? Shape() : windows.startShape, windows.window));
  windows.starts.insert(windows.starts.begin(), {x, updates});
  const core::Scatter scatter{update, windows.axes, index.isUnique};
  if (!inPlace)
    return bindAll(scatter, windows.starts);
  inPlace->scatter(scatter, windows.starts);
  return x;
}

/// With `inPlace`, whose target is `x`, it may change those elements, and then gives `x` itself.
Array write(std::string_view function, Update update, const Array &x, std::span<const Index> items,
            Array values, const IndexOptions &options,
            const tracing::InPlaceWrite *inPlace = nullptr) {
  if (x.dtype() == bool_ && (update == Update::Sum || update == Update::Prod))
    update = update == Update::Sum ? Update::Max : Update::Min;
  if (update != Update::Set && core::levelOf(values.dtype()) > core::levelOf(x.dtype()))
    failToCombine(function, x.dtype(), values.dtype());
  if (const DType common = promote_types(x.dtype(), values.dtype());
      (update == Update::Max || update == Update::Min) && !values.is_weak() &&
      common != x.dtype() && core::isInteger(common))
    return astype(write(function, update, astype(x, common), items, values, options), x.dtype());
  // This needs no list of the mask's positions.
  if (std::vector<Index> basic(items.begin(), items.end()); values.ndim() == 0)
    if (const std::optional<Array> mask = takeOutMask(x, basic)) {
      const Array old = read(x, basic, options);
      const Array updated =
          where(*mask, combine(update, old, conformValues(function, values, old.spec())), old);
      return write(function, Update::Set, x, basic, updated, options, inPlace);
    }
  if (const auto flat = flattenMask(x, items)) {
    const Array result = write(function, update, flat->first, {&flat->second, 1}, std::move(values),
                               options, inPlace);
    return inPlace && &arrays::nodeOf(result) == &arrays::nodeOf(flat->first)
               ? x
               : result.reshape(x.shape());
  }

  const ParsedIndex index(x.shape(), items, options.mode);
  return write(function, update, x, index, std::move(values), inPlace);
}

ParsedIndex dynamicSlices(std::string_view function, const Array &x, const Arrays &starts,
                          const Shape &sizes) {
  if (starts.size() != x.shape().size() || sizes.size() != starts.size())
    fail<ValueError>(function, ": needs a start and a size for each axis of ", x.shape(), ", got ",
                     starts.size(), " starts and the sizes ", sizes);
  return {x.shape(), starts, sizes};
}

} // namespace

Array numpy::conformValues(std::string_view function, Array values, const Spec &spec) {
  if (surelyEqual(values.spec(), spec))
    return values;
  if (values.is_weak() && iscomplexobj(values) && !core::isComplex(spec.dtype) &&
      spec.dtype != bool_)
    failToCombine(function, spec.dtype, values.dtype());
  while (values.ndim() > rankOf(spec.shape) && core::mayBroadcast(values.extent(0)) &&
         values.extent(0) == 1)
    values = squeeze(values, 0);
  checkBroadcastsTo(function, values.shape(), spec.shape);
  return conform(function, values, spec);
}

Array numpy::updated(std::string_view function, Update update, const Array &x,
                     std::span<const Index> items, Array values, const IndexOptions &options) {
  return write(function, update, x, items, std::move(values), options);
}

void numpy::updateInPlace(std::string_view function, Update update, const tracing::InPlaceWrite &to,
                          std::span<const Index> items, Array values, const IndexOptions &options) {
  const Array &x = to.target();
  const Array result = write(function, update, x, items, std::move(values), options, &to);
  if (&arrays::nodeOf(result) != &arrays::nodeOf(x))
    to.assign(result);
}

Array Array::index(std::span<const Index> items) const { return read(*this, items, {}); }
Array Selection::get(const IndexOptions &options) const { return read(array_, items_, options); }

Array Selection::set(const Array &values, const IndexOptions &options) const {
  return write("at.set", Update::Set, array_, items_, values, options);
}

Array Selection::add(const Array &values, const IndexOptions &options) const {
  return write("at.add", Update::Sum, array_, items_, values, options);
}

Array Selection::multiply(const Array &values, const IndexOptions &options) const {
  return write("at.multiply", Update::Prod, array_, items_, values, options);
}

Array Selection::min(const Array &values, const IndexOptions &options) const {
  return write("at.min", Update::Min, array_, items_, values, options);
}

Array Selection::max(const Array &values, const IndexOptions &options) const {
  return write("at.max", Update::Max, array_, items_, values, options);
}

Array dynamic_slice(const Array &operand, const Arrays &start_indices, const Shape &slice_sizes) {
  return tracing::unshared(
      read(operand, dynamicSlices("dynamic_slice", operand, start_indices, slice_sizes)));
}

Array dynamic_update_slice(const Array &operand, const Array &update, const Arrays &start_indices) {
  return write("at.set", Update::Set, operand,
               dynamicSlices("dynamic_update_slice", operand, start_indices, update.shape()),
               update, nullptr);
}

} // namespace tnp
