// What a language binding needs, beyond the public API, to build its arrays on `Variable`.
#pragma once

#include "tnp/variable.h"

#include <atomic>

namespace tnp::detail {

/// Names a trace for all time. Zero stands for none.
using TraceId = std::uint64_t;

/// How many traces are open, on all threads.
TNP_API extern std::atomic<int> open_traces;
TNP_API TraceId innermost_trace();

/// The innermost trace of the calling thread.
inline TraceId current_trace() {
  return open_traces.load(std::memory_order_relaxed) == 0 ? 0 : innermost_trace();
}

/// What a write does to a variable.
enum class Writes : std::uint8_t {
  /// It changes the variable, and never the array that it was made from.
  own_copy,
  /// It changes the application's memory that the array is on.
  through,
  /// It is a ValueError.
  refused,
};

struct VariableTraits {
  /// The trace in which it was made. To any other it is an outer variable.
  TraceId home = current_trace();
  Writes writes = Writes::own_copy;
  /// Whether it stands for one of NumPy's scalars, which `+=` rebinds.
  bool is_scalar = false;
};

TNP_API Variable make_variable(Array value, const VariableTraits &traits);

/// A trace that asks this of an argument serves only arguments of the same kind.
TNP_API bool is_scalar(const Variable &variable);
/// Throws a ValueError if it is to become writeable, and its storage is not.
TNP_API void set_writeable(const Variable &variable, bool writeable);

/// Whether the two are copies of one another.
TNP_API bool is_same_variable(const Variable &a, const Variable &b);
/// Whether the two are views of one storage.
TNP_API bool have_same_storage(const Variable &a, const Variable &b);
/// Whether the two name the same elements in the same order, so that assigning does nothing.
TNP_API bool have_same_elements(const Variable &a, const Variable &b);
/// False only if no write to one can show in the other.
TNP_API bool may_overlap(const Variable &a, const Variable &b);
/// The bytes from the start of its storage to its first element.
TNP_API std::int64_t offset_of(const Variable &variable);

/// Gives it row-major memory, if its strides say that it has such, and nothing records it.
TNP_API void materialize(const Variable &variable);

/// Whether `items` give a view, or one element.
TNP_API bool is_basic_index(std::span<const Index> items);
/// `diagonal` as NumPy has it: a read-only view.
TNP_API Variable diagonal_view(const Variable &a, std::int64_t offset, std::int64_t axis1,
                               std::int64_t axis2);

/// How a scatter treats the elements that it finds.
enum class Combine : std::uint8_t { add, multiply, max, min, set };
/// `a = a.at(items).add(values)` and its kin, in place.
TNP_API void scatter(const Variable &a, Combine combine, std::span<const Index> items, Array values,
                     const IndexOptions &options = {});

/// `x`, or a copy if it is a small part of a buffer that something else holds too. If that is a
/// variable, its next write would otherwise have to copy the whole buffer.
TNP_API Array detached(Array x);

} // namespace tnp::detail
