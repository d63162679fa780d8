// What sets an operator apart from its function: on weak operands, it gives a weak result.
#pragma once

#include "tnp/array.h"

namespace tnp::detail {

/// `x`, as a weak array.
TNP_API Array weakened(const Array &x);

/// `2 * i` is a number if `i` is one, while `multiply(2, i)` is an array, as in NumPy.
template <auto Function> Array as_operator(const std::same_as<Array> auto &...operands) {
  return (operands.is_weak() && ...) ? weakened(Function(operands...)) : Function(operands...);
}

/// The same for `+` and `-`, in which the language's own bools count as integers.
template <auto Function> Array as_additive_operator(const Array &a, const Array &b) {
  return a.is_weak() && b.is_weak() && a.dtype() == bool_
             ? as_operator<Function>(weakened(a.astype(int64)), b)
             : as_operator<Function>(a, b);
}

} // namespace tnp::detail
