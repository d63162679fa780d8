// Reads the items of an index, by NumPy's rules.
#pragma once

#include "Array/Layout.h"
#include "NumPy/Arguments.h"

namespace tnp::numpy {

/// One kind of item for each axis of the array, with masks and the ellipsis spelled out.
struct ParsedIndex {
  /// What takes the elements along one axis.
  struct Axis {
    /// `count` elements, `step` apart. `positions`, if it is set, stands in for `start`.
    Extent start = 0, count = 1, step = 1;
    std::optional<Array> positions = {};
    /// Whether the result has an axis of its own for it, as for a slice.
    bool isKept = true;

    /// Whether its elements are neighbours, and so can be a window.
    bool isDense() const { return core::areIdentical(step, 1); }
  };

  /// Checks the positions, or wraps them, as `mode` says. Gathers and scatters clip by themselves.
  ParsedIndex(const Shape &source, std::span<const Index> items, std::string_view mode);

  /// Windows of those sizes, as `ds` takes them.
  ParsedIndex(const Shape &source, const Arrays &starts, const Shape &sizes);

  /// Whether it takes a gather, since a slice cannot say where its elements are.
  bool hasPositions() const;

  std::vector<Axis> axes;
  /// The shape that the index arrays broadcast to, and how many kept axes come before it.
  Shape arrayShape;
  std::int64_t keptBeforeArrays = 0;
  /// Whether no element can be taken twice.
  bool isUnique = true;
  /// The shape of what is taken.
  Shape shape;
};

/// Sets `part`, which has no axes yet, to what `items` select of `whole`. All are static.
void selectLayout(const arrays::Layout &whole, std::span<const Index> items, std::string_view mode,
                  arrays::Layout &part);

/// Raises an IndexError unless `mask` has the extents of `source` from `axis` on.
void requireMaskFits(const Array &mask, const Shape &source, std::size_t axis);

/// The coordinates of the elements of `mask` that hold, axis by axis. Unless it can be read, their
/// extent is computed, and is the same for each use of that mask in a trace.
Arrays coordinatesOf(const Array &mask);
/// The row-major positions of those elements, for a mask that cannot be read.
Array tracedPositionsOf(const Array &mask);
/// Says that `flags` is that mask in another shape, so that the two have the same positions.
void shareListing(const Array &mask, const Array &flags);
/// Whether the values of `x` are known only when a traced function runs.
inline bool isUnreadable(const Array &x) {
  return arrays::isTraced(x) && !tracing::knownValueOf(x);
}

} // namespace tnp::numpy
