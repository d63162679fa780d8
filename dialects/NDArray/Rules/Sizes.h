// Numbers that stand for extents which are known only at run time, in decisions about them. Each is
// exact for a static shape, and is a double since those of nested loops multiply.
#pragma once

#include "Core/Extents.h"

#include <algorithm>

namespace tnp::nd {

/// The most that `extent` can be. Decisions about accuracy go by this, since they hold for all
/// calls.
inline double maxOf(Extent extent) { return static_cast<double>(core::rangeOf(extent).highest); }

// The rest is for a choice between a pass over a whole array and work on a part of it. If the part
// is large after all, that choice loses a constant factor. If it is small, the pass can lose any
// factor. So these lean towards large arrays and small parts, whatever the first call was like.

/// The elements of a whole array, or the iterations of a loop.
inline double wholeSize(const Shape &whole) {
  // With this many, a few elements of one axis count as a small part in each cost model.
  constexpr double kLongAxis = 1024;
  double size = 1;
  for (const Extent extent : whole.extents())
    size *=
        std::min(std::max(static_cast<double>(core::estimateOf(extent)), kLongAxis), maxOf(extent));
  return size;
}

/// The elements of a part of `whole`. An extent that the program computes, such as that of a row of
/// a sparse matrix, may well be tiny. So it counts as 1, unless those of `whole` may be too.
inline double partSize(const Shape &part, const Shape &whole) {
  double size = 1;
  for (const Extent extent : part.extents())
    size *= core::isComputed(extent) && !core::isComputed(whole) ? 1 : wholeSize(extent);
  return size;
}

/// Whether `part` may have elements, and work on them at `cost` each beats a pass over `whole`.
inline bool isSmallPart(const Shape &part, const Shape &whole, double cost) {
  const double size = partSize(part, whole);
  return size > 0 && size * cost <= wholeSize(whole);
}

} // namespace tnp::nd
