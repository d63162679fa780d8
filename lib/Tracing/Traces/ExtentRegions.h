// Gives the computed symbols of a flat trace their scopes.
#pragma once

#include "Core/ProgramExtents.h"

#include <functional>
#include <unordered_map>

namespace tnp::tracing {

/// The value that each symbol stands for.
using Bindings = std::unordered_map<const core::Atom *, core::ValueId>;

/// Moves each run of instructions that needs a symbol of `bindings` into a `with_extents`. A run
/// goes on for as long as a value is live whose shape has the symbol.
///
///   y = gather x : (s0,)             total = with_extents s0 = i {
///   total = reduce y         ──►       y = gather x : (s0,)
///   z = add total, c                   yield reduce y
///                                    }
///                                    z = add total, c
///
/// `tidy` runs first. It may drop and move instructions, for the operands that it sees include the
/// values of their symbols.
void formExtentRegions(core::Program &program, const Bindings &bindings,
                       const std::function<void()> &tidy);

} // namespace tnp::tracing
