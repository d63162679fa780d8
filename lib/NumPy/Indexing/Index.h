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
    std::int64_t start = 0, count = 1, step = 1;
    std::optional<Array> positions = {};
    /// Whether the result has an axis of its own for it, as for a slice.
    bool isKept = true;
  };

  /// Checks the positions, or wraps them, as `mode` says. Gathers and scatters clip by themselves.
  ParsedIndex(const Shape &source, std::span<const Index> items, std::string_view mode);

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

/// Sets `part`, which has no axes yet, to what `items` select of `whole`. None holds an array.
void selectLayout(const arrays::Layout &whole, std::span<const Index> items, std::string_view mode,
                  arrays::Layout &part);

/// The coordinates of the elements of `mask` that hold, axis by axis. It must be readable.
Arrays coordinatesOf(const Array &mask);

} // namespace tnp::numpy
