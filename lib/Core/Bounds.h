// The room that an array needs whose extents the program computes.
#pragma once

#include "Core/Extents.h"
#include "Core/Text.h"

namespace tnp::core {

/// For each extent of `shape`, the largest that it can be in a call: an expression of open symbols
/// alone. Nothing, if one of them has no bound.
inline std::optional<Shape> upperBoundsOf(const Shape &shape) {
  Shape bounds;
  for (const Extent extent : shape.extents()) {
    if (!isComputed(extent)) {
      bounds.push_back(extent);
      continue;
    }
    // The range of an int32 is no bound that anybody would want to reserve.
    const std::optional<Extent> bound = upperBoundOf(extent);
    if (!bound || (bound->is_static() && bound->value() >= INT32_MAX))
      return std::nullopt;
    const std::optional<std::int64_t> fixed = staticBoundOf(extent);
    bounds.push_back(fixed ? clamped(*bound, 0, std::max<std::int64_t>(*fixed, 0)) : *bound);
  }
  return bounds;
}

/// `shape` for users to read, with a "?" for each extent that is no number.
inline std::string withUnknowns(const Shape &shape) {
  std::string list;
  for (const Extent extent : shape.extents())
    list += text(list.empty() ? "" : ", ", extent.is_static() ? text(extent) : "?");
  return text('(', list, shape.size() == 1 ? ",)" : ")");
}

/// The error for a function that is to run by itself, but needs an array without such bounds.
inline std::string whyUnbounded(const Shape &shape) {
  return text("cannot be compiled by itself, since nothing bounds the size of an array of shape ",
              withUnknowns(shape),
              "; limit the integer that gives its extent, as minimum(k, 1024) does");
}

} // namespace tnp::core
