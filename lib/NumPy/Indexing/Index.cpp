// Reads the items of an index, by NumPy's rules.
#include "NumPy/Indexing/Index.h"

#include "NumPy/Indexing/Positions.h"
#include "tnp/elementwise.h"

#include <algorithm>
#include <limits>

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

/// `before`, and then what is wrong with it as a position along `axis`.
std::string outOfRange(std::string_view before, std::size_t axis, std::int64_t extent) {
  constexpr std::size_t kUsualLength = 64;
  std::string text;
  text.reserve(kUsualLength);
  text.append(kName).append(": ").append(before).append(" is out of range for axis ");
  text.append(std::to_string(axis)).append(", of extent ").append(std::to_string(extent));
  return text;
}

/// `position`, counted from the front of `axis`.
std::int64_t resolve(std::int64_t position, std::size_t axis, std::int64_t extent,
                     std::string_view mode) {
  if (position < -extent || position >= extent) {
    if (mode == "raise" || extent == 0)
      throw IndexError(outOfRange(std::to_string(position), axis, extent));
    position = mode == "wrap" ? position % extent : std::clamp(position, -extent, extent - 1);
  }
  return position < 0 ? position + extent : position;
}

/// `count` elements, `step` apart.
struct Run {
  std::int64_t start, count, step;
};

[[gnu::always_inline]] inline Run resolve(const Slice &range, std::int64_t extent) {
  if (range.step == 0)
    fail<ValueError>("index: a slice's step cannot be zero");
  // No step needs to be longer than an axis can be, and this one can be negated.
  const std::int64_t step = std::max(range.step, -std::numeric_limits<std::int64_t>::max());
  const std::int64_t lowest = step > 0 ? 0 : -1, highest = extent + lowest;
  const auto bound = [&](const std::optional<std::int64_t> &given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : otherwise;
  };
  const std::int64_t start = bound(range.start, step > 0 ? lowest : highest);
  const std::int64_t stop = bound(range.stop, step > 0 ? highest : lowest);
  const std::int64_t distance = step > 0 ? stop - start : start - stop;
  const std::int64_t count = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  return {.start = count > 0 ? start : 0, .count = count, .step = count > 1 ? step : 1};
}

/// One `operator()` for each kind of item.
struct Parser {
  void operator()(std::int64_t position) {
    const std::int64_t start = resolve(position, parsed.axes.size(), extent(), mode);
    noteArray({});
    parsed.axes.push_back({.start = start, .isKept = false});
  }

  void operator()(const Slice &range) {
    const auto [start, count, step] = resolve(range, extent());
    keep({.start = start, .count = count, .step = step});
  }

  void operator()(const ExtentSlice &range) {
    const auto valueOf = [](const std::optional<Extent> &bound) {
      return bound ? std::optional(bound->value()) : std::nullopt;
    };
    (*this)(Slice{valueOf(range.start), valueOf(range.stop), range.step.value()});
  }

  void operator()(const DynamicSlice &range) {
    if (range.size < 0 || range.size > extent() || range.start.ndim() > 0)
      fail<ValueError>("ds: needs one start, and a size from 0 to ", extent(),
                       ", got starts of shape ", range.start.shape(), " and size ", range.size);
    keep({.count = range.size, .positions = integersOf("ds", range.start)});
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
    const Array positions = mode == "wrap" && extent() > 0
                                ? wrapped<IndexError>(kName, array, extent())
                                : integersOf<IndexError>(kName, array);
    if (mode == "raise" || extent() == 0)
      checks.emplace_back(core::Check{-extent(), extent() - 1, abi::ErrorKind::Index,
                                      outOfRange("{}", parsed.axes.size(), extent())},
                          positions);
    parsed.isUnique &= positions.size() == 1;
    take(positions);
  }

  void takeMask(const Array &mask) {
    const auto *first = source.begin() + parsed.axes.size();
    // NumPy does not compare an axis along which the mask is empty.
    const auto fits = [](std::int64_t own, std::int64_t extent) {
      return own == extent || own == 0;
    };
    if (!std::equal(mask.shape().begin(), mask.shape().end(), first, fits))
      fail<IndexError>(kName, ": a mask of shape ", mask.shape(), " does not match shape ", source,
                       " at axis ", parsed.axes.size());
    if (mask.ndim() == 0)
      return noteArray(mask.item<bool>() ? 1 : 0);
    for (const Array &positions : coordinatesOf(mask))
      take(positions);
  }

  std::int64_t extent() const { return source[parsed.axes.size()]; }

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

} // namespace

ParsedIndex::ParsedIndex(const Shape &source, std::span<const Index> items, std::string_view mode) {
  axes.reserve(source.size());
  Parser parser{*this, source, mode, countUnnamedAxes(source, items, mode)};
  for (const Index &item : items)
    std::visit(parser, Access::item(item));
  parser(ellipsis);
  // As in NumPy, positions that broadcast to nothing are never looked at, but an integer is.
  for (const auto &[check, positions] : parser.checks)
    if (core::elementCount(arrayShape) > 0 || positions.ndim() == 0)
      tracing::bindCheck(check, positions);
  for (const std::int64_t extent : arrayShape)
    shape.insert(parser.place++, extent);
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
      TNP_ASSERT(std::holds_alternative<Ellipsis>(item), "no item holds an array");
      keepUnnamedAxes();
    }
  }
  keepUnnamedAxes();
  if (core::rankOf(part.spec.shape) > core::kMaxRank)
    core::checkSpec(kName, part.spec);
  part.offset = whole.offset + skipped * core::infoOf(part.spec.dtype).bytes;
}

bool ParsedIndex::hasPositions() const {
  return !arrayShape.empty() ||
         std::ranges::any_of(axes, [](const Axis &axis) { return axis.positions.has_value(); });
}

} // namespace tnp::numpy

tnp::Index::Item tnp::Index::item_of(const ExtentSlice &range) {
  if (!range.start.value_or(0).is_static() || !range.stop.value_or(0).is_static() ||
      !range.step.is_static())
    return range;
  const auto valueOf = [](const std::optional<Extent> &bound) {
    return bound ? std::optional(bound->value()) : std::nullopt;
  };
  return Slice{valueOf(range.start), valueOf(range.stop), range.step.value()};
}
