// What converted control flow asks about the arrays of a trace: where their elements lie, and what
// their values follow from. With the answers it keeps the aliasing and the numbers of plain code.
#pragma once

#include "tnp/detail/variables.h"
#include "tnp/scopes.h"

#include <optional>

namespace tnp::detail {

/// Names the storage that `x` lies in, for all time. It is the same for its views, and for what
/// stands for them in inner traces. This and the next two record nothing, and import nothing.
TNP_API std::uint64_t storage_id(const Variable &x);
/// A variable from outside the innermost trace that has all elements of `x`; or nothing, if their
/// storage was made in that trace.
TNP_API std::optional<Variable> outer_variable(const Variable &x);
/// Whether the innermost trace has written to the storage of `x` so far.
TNP_API bool is_written(const Variable &x);

/// Says that a variable stands for `source` where the bool `condition` holds. Unless `is_whole`, it
/// is then some view of `source`, and nobody knows which.
struct Alias {
  Array condition;
  Variable source;
  bool is_whole;
};
/// Gives `alias` to `result`, a new array of the innermost trace. A write to either variable then
/// shows in the other. If the alias is not whole, it is a TracerError to write to `result`, or to
/// read it after a write to the source.
TNP_API void add_alias(const Variable &result, const Alias &alias);

TNP_API bool is_traced(const Array &x);
/// `x`, which promotes as one of Python's numbers does.
TNP_API Array as_weak(const Array &x);
/// `x` with memory, if it follows from constants alone and computing it raises no error.
TNP_API std::optional<Array> known_value(const Array &x);
/// The one bool in `flag`, if it is known, or if the ranges of extents prove it. It adds no guard.
TNP_API std::optional<bool> decided(const Array &flag);
/// What a value follows from. Each includes those before it.
enum class Dependence : std::uint8_t {
  constants,
  /// A guard allows reading such a value.
  open_axes,
  /// The indices of loops, and the plain numbers that those carry. Unrolling would make them known.
  counters,
  /// Arguments, random draws, other carries and effects.
  data
};
TNP_API Dependence dependence_of(const Array &x);
/// What the one element of `integer` never exceeds, in terms of open axes.
TNP_API std::optional<Extent> upper_bound(const Array &integer);

/// Says that a loop is being traced which could be unrolled instead. Its extents would then be
/// numbers, and broadcast where they are 1. So in the scope it is a TracerError if one might.
TNP_API Scope rolling();

} // namespace tnp::detail
