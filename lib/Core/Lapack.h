// What the `solve` primitive and LAPACK's targets agree on.
#pragma once

#include "Core/Shapes.h"

namespace tnp::core {

/// What a `solve` reads of its matrix: one triangle, with or without the diagonal; or its factors.
enum class Structure : std::uint8_t { Lower, Upper, UnitLower, UnitUpper, Factored };

constexpr bool isLower(Structure s) { return s == Structure::Lower || s == Structure::UnitLower; }
constexpr bool isUnit(Structure s) {
  return s == Structure::UnitLower || s == Structure::UnitUpper;
}

/// The targets that a `solve` runs as.
inline constexpr std::string_view kTriangularSolveTarget = "lapack.solve_triangular",
                                  kLuSolveTarget = "lapack.solve_lu";

/// Throws in the name of `function` unless LAPACK takes the last two axes as matrices.
void checkMatrices(std::string_view function, const Spec &spec, bool square);

} // namespace tnp::core
