// Elementwise functions that go straight to their one kernel, with operands and results where they
// are: in a variable, in a temporary, or unboxed.
//
// That saves an allocation, and for a variable a second pass to copy the result. Each function here
// returns false or nothing if it cannot, and has then changed nothing.
#pragma once

#include "tnp/detail/unboxed.h"
#include "tnp/variable.h"

namespace tnp::detail {

using UnaryFunction = Array (*)(const Array &);
using BinaryFunction = Array (*)(const Array &, const Array &);

/// Writes `function` of the operands to `target`, whose own value they may be. If it succeeds it
/// has used them up, since whatever else holds the target's buffer forces a copy.
/// @{
TNP_API bool compute_into(const Variable &target, UnaryFunction function, Array &x);
TNP_API bool compute_into(const Variable &target, BinaryFunction function, Array &a, Array &b);
/// @}

/// Writes `function(x)` to `result`, if that is a float, without making an array of either. It
/// needs `is_unobserved()`, as all that takes unboxed scalars does.
TNP_API bool compute_into(Unboxed &result, UnaryFunction function, const Unboxed &x);

/// `function` of a short array `x` and of `number`, which is the operand at `place`, 0 or 1. It too
/// needs `is_unobserved()`.
TNP_API std::optional<Array> compute_with_number(BinaryFunction function, const Array &x,
                                                 const Unboxed &number, std::size_t place);

/// Whether `x` owns its elements, and nothing else can see them.
TNP_API bool is_sole_holder(const Array &x) noexcept;
/// Writes `function(a, b)` over `temporary`, which is one of the two. It must have been the sole
/// holder of its elements, and its old value must never be read again.
TNP_API bool compute_over(const Array &temporary, BinaryFunction function, const Array &a,
                          const Array &b);

} // namespace tnp::detail
