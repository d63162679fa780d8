// What the algebra of extents needs of their values and ranges.
#pragma once

#include "Core/Extents.h"

namespace tnp::core {

/// Python's `//`, which wraps, and gives 0 for a divisor of 0.
constexpr std::int64_t floorDivide(std::int64_t a, std::int64_t b) {
  if (b == 0 || b == -1)
    return b == 0 ? 0 : static_cast<std::int64_t>(-static_cast<std::uint64_t>(a));
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// The range of an atom, from those of its parts.
NumberRange deriveRange(const Atom &atom);

} // namespace tnp::core
