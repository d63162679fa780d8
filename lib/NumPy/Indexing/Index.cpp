// Reads the items of an index, by NumPy's rules.
#include "NumPy/Indexing/Index.h"

#include "NumPy/Indexing/Positions.h"
#include "NumPy/Indexing/Runs.h"
#include "tnp/elementwise.h"

#include <algorithm>

namespace tnp::numpy {

namespace {

constexpr std::string_view kName = "index";

/// How many axes of the array `item` stands for.
std::int64_t axesNamedBy(const Index &index) {
  if (const auto *array = std::get_if<Array>(&Access::item(index));
      array && array->dtype() == bool_)
    return array->ndim();
  return std::holds_alternative<NewAxis>(Access::item(index)) ||
                 std::holds_alternative<Ellipsis>(Access::item(index))
             ? 0
             : 1;
}

/// How many axes of `source` an ellipsis stands for. It checks what holds of `items` as a whole.
[[gnu::always_inline]] inline std::int64_t
countUnnamedAxes(const Shape &source, std::span<const Index> items, std::string_view mode) {
  if (mode != "raise" && mode != "clip" && mode != "wrap")
    fail<ValueError>(R"(index: the mode must be "raise", "clip" or "wrap", got ")", mode, '"');
  std::int64_t named = 0, ellipses = 0;
  for (const Index &item : items) {
    named += axesNamedBy(item);
    ellipses += std::holds_alternative<Ellipsis>(Access::item(item)) ? 1 : 0;
  }
  if (named > core::rankOf(source))
    fail<IndexError>("index: too many indices for shape ", source, ": ", named);
  if (ellipses > 1)
    fail<IndexError>("index: there can be only one ellipsis");
  return core::rankOf(source) - named;
}

/// One `operator()` for each kind of item.
struct Parser {
  void operator()(std::int64_t position) {
    const Extent start = resolve(position, parsed.axes.size(), extent(), mode);
    noteArray({});
    parsed.axes.push_back({.start = start, .isKept = false});
  }

  void operator()(const Slice &range) {
    if (!extent().is_static())
      return (*this)(ExtentSlice{range.start, range.stop, range.step});
    const auto [start, count, step] = resolve(range, extent().value());
    keep({.start = start, .count = count, .step = step});
  }

  void operator()(const ExtentSlice &range) {
    const auto [start, count, step] = resolve(range, extent());
    keep({.start = start, .count = count, .step = step});
  }

  void operator()(const DynamicSlice &range) { takeWindow(range.start, range.size); }

  void takeWindow(const Array &start, Extent size) {
    const auto demand = [&](const core::Condition &condition) {
      require(condition, "ds: needs one start, and a size from 0 to ", extent(),
              ", got starts of shape ", start.shape(), " and size ", size);
    };
    demand(isEqual(start.ndim(), 0));
    demand(isAtMost(0, size));
    demand(isAtMost(size, extent()));
    keep({.count = size, .positions = integersOf("ds", start)});
  }

  void operator()(NewAxis) {
    parsed.shape.push_back(1);
    isInterrupted = hasArrays;
  }

  void operator()(Ellipsis) {
    for (isInterrupted = hasArrays; unnamedAxes > 0; --unnamedAxes)
      keep({.count = extent()});
  }

  void operator()(const Array &array) {
    if (array.dtype() == bool_)
      return takeMask(array);
    const Array positions = mode == "wrap" && !surelyEqual(extent(), 0)
                                ? wrapped<IndexError>(kName, array, extent())
                                : integersOf<IndexError>(kName, array);
    if (mode == "raise" || surelyEqual(extent(), 0))
      checks.emplace_back(checkOfPositions(), positions);
    else if (!surely(isBelow(0, extent())))
      checks.emplace_back(checkOfPositions(), tracing::constant(0, positions.spec()));
    parsed.isUnique &= surelyEqual(countOf(positions), 1);
    take(positions);
  }

  core::Check checkOfPositions() const {
    const bool isStatic = extent().is_static();
    return {
        -extent(), extent() - 1, abi::ErrorKind::Index,
        outOfRange("{}", parsed.axes.size(), isStatic ? std::to_string(extent().value()) : "{0}"),
        isStatic ? Shape() : Shape(extent())};
  }

  void takeMask(const Array &mask) {
    requireMaskFits(mask, source, parsed.axes.size());
    if (mask.ndim() == 0)
      return noteArray(isUnreadable(mask) ? tracedPositionsOf(mask).shape()
                                          : Shape(mask.item<bool>() ? 1 : 0));
    for (const Array &positions : coordinatesOf(mask))
      take(positions);
  }

  Extent extent() const { return source.extent(parsed.axes.size()); }

  void keep(ParsedIndex::Axis axis) {
    parsed.shape.push_back(axis.count);
    parsed.axes.push_back(std::move(axis));
    isInterrupted = hasArrays;
  }

  void take(const Array &positions) {
    noteArray(positions.shape());
    parsed.axes.push_back({.positions = positions, .isKept = false});
  }

  /// The arrays' axes stand where the arrays do, or come first if anything stands between them.
  void noteArray(const Shape &shape) {
    try {
      parsed.arrayShape = broadcastShapes(kName, parsed.arrayShape, shape);
    } catch (const ValueError &error) {
      throw IndexError(error.what());
    }
    if (!hasArrays) {
      place = parsed.shape.size();
      parsed.keptBeforeArrays = std::ranges::count(parsed.axes, true, &ParsedIndex::Axis::isKept);
    } else if (isInterrupted) {
      place = parsed.keptBeforeArrays = 0;
    }
    hasArrays = true;
  }

  ParsedIndex &parsed;
  const Shape &source;
  std::string_view mode;
  std::int64_t unnamedAxes;
  bool hasArrays = false, isInterrupted = false;
  std::size_t place = 0;
  std::vector<std::pair<core::Check, Array>> checks = {};
};

/// As in NumPy, positions that broadcast to an empty `shape` are never looked at, but an integer
/// is.
void checkPositions(const core::Check &check, const Array &positions, const Shape &shape) {
  const Extent count = shape.product();
  if (positions.ndim() == 0 || !surelyEqual(count, 0))
    tracing::bindCheck(check, positions.ndim() == 0 || surelyEqual(count, countOf(positions))
                                  ? positions
                                  : unlessNone(count, positions));
}

} // namespace

ParsedIndex::ParsedIndex(const Shape &source, std::span<const Index> items, std::string_view mode) {
  axes.reserve(source.size());
  Parser parser{*this, source, mode, countUnnamedAxes(source, items, mode)};
  for (const Index &item : items)
    std::visit(parser, Access::item(item));
  parser(ellipsis);
  for (const auto &[check, positions] : parser.checks)
    checkPositions(check, positions, arrayShape);
  for (const Extent extent : arrayShape.extents())
    shape.insert(parser.place++, extent);
}

ParsedIndex::ParsedIndex(const Shape &source, const Arrays &starts, const Shape &sizes) {
  Parser parser{*this, source, "raise", 0};
  for (const Array &start : starts)
    parser.takeWindow(start, sizes.extent(axes.size()));
}

void requireMaskFits(const Array &mask, const Shape &source, std::size_t axis) {
  for (std::size_t own = 0; own < mask.shape().size(); ++own)
    // NumPy does not compare an axis along which the mask is empty.
    if (const Extent extent = mask.shape().extent(own); !surelyEqual(extent, 0))
      require<IndexError>(isEqual(extent, source.extent(axis + own)), kName, ": a mask of shape ",
                          mask.shape(), " does not match shape ", source, " at axis ", axis);
}

void selectLayout(const arrays::Layout &whole, std::span<const Index> items, std::string_view mode,
                  arrays::Layout &part) {
  const Shape &source = whole.spec.shape;
  std::int64_t unnamedAxes = countUnnamedAxes(source, items, mode), skipped = 0;
  part.spec.dtype = whole.spec.dtype;
  const auto addAxis = [&](std::int64_t extent, std::int64_t stride) {
    part.spec.shape.push_back(extent);
    part.strides.push_back(stride);
  };
  std::size_t axis = 0;
  const auto keepUnnamedAxes = [&] {
    for (; unnamedAxes > 0; --unnamedAxes, ++axis)
      addAxis(source[axis], whole.strides[axis]);
  };
  for (const Index &index : items) {
    const auto &item = Access::item(index);
    if (const auto *position = std::get_if<std::int64_t>(&item)) {
      skipped += resolve(*position, axis, source[axis], mode) * whole.strides[axis];
      ++axis;
    } else if (const auto *range = std::get_if<Slice>(&item)) {
      const auto [start, count, step] = resolve(*range, source[axis]);
      skipped += start * whole.strides[axis];
      addAxis(count, step * whole.strides[axis++]);
    } else if (std::holds_alternative<NewAxis>(item)) {
      addAxis(1, 1);
    } else {
      TNP_ASSERT(std::holds_alternative<Ellipsis>(item), "each item is static");
      keepUnnamedAxes();
    }
  }
  keepUnnamedAxes();
  if (core::rankOf(part.spec.shape) > core::kMaxRank)
    core::checkSpec(kName, part.spec);
  part.offset = whole.offset + skipped * core::infoOf(part.spec.dtype).bytes;
}

bool ParsedIndex::hasPositions() const {
  return !arrayShape.empty() || std::ranges::any_of(axes, [](const Axis &axis) {
    return axis.positions || !axis.step.is_static();
  });
}

} // namespace tnp::numpy
