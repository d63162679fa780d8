// A use of each function, for the tests that check a property of them all.
#pragma once

#include "TestUtil.h"

namespace tnp::test {

/// A function of two positive float64 arrays of shape (3, 4).
struct Use {
  std::string name;
  std::function<Array(const Array &, const Array &)> f;

  friend void PrintTo(const Use &use, std::ostream *out) { *out << use.name; }
};

#define USE(name, ...)                                                                             \
  Use {                                                                                            \
    #name, []([[maybe_unused]] const Array &x, [[maybe_unused]] const Array &y) {                  \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  }

/// Those with a float result, which is differentiable almost everywhere.
inline std::vector<Use> floatUses() {
  return {
      USE(identity, x),
      USE(add, x + y),
      USE(subtract, x - y),
      USE(multiply, x * y),
      USE(divide, x / y),
      USE(floor_divide, floor_divide(x * 3, y)),
      USE(remainder, ((x - 1) * 5) % y),
      USE(negative, -x),
      USE(abs, abs(x - y)),
      USE(square, square(x)),
      USE(maximum, maximum(x, y)),
      USE(minimum, minimum(x, y)),
      USE(exp, exp(x)),
      USE(log, log(x)),
      USE(tanh, tanh(x - y)),
      USE(sqrt, sqrt(x)),
      USE(where, where(x > y, x * x, y)),
      USE(broadcasting, x(slice(), newaxis, slice(1)) * y + x(0, 0)),
      USE(broadcast_to, broadcast_to(x(slice(1)), {2, 5, 4})),
      USE(full, full({2, 4}, x(1)) * ones_like(y(0))),
      USE(reshape, x.reshape({2, -1, 3})),
      USE(ravel, ravel(x.T())),
      USE(transpose, transpose(x.reshape({2, 3, 2}), {1, 2, 0})),
      USE(swapaxes, squeeze(swapaxes(expand_dims(x, 0), 0, 2))),
      USE(moveaxis, moveaxis(x.reshape({2, 3, 2}), 0, -1)),
      USE(concatenate, concatenate({x, y(slice(1)), x * y})),
      USE(stack, stack({x, y}, 1)),
      USE(ascontiguousarray, ascontiguousarray(x.mT())),
      USE(integer_index, x(-1) * y(1, 2)),
      USE(slice, x(slice(1, 3), slice(3))),
      USE(stepped_slice, x(slice(0, 3, 2), slice(1, {}, 2))),
      USE(backward_slice, x(kReversed, slice(-1, 0, -2))),
      USE(overlapping_slices, x(slice(2)) * x(slice(1, 3))),
      USE(empty_slice, sum(x(slice(2, 2))) + y),
      USE(sum, sum(x * y)),
      USE(sum_axis, sum(x, 0) * sum(y, -1, {.keepdims = true})),
      USE(mean, mean(x, 1)),
      USE(prod, prod(x, 1) * prod(y)),
      USE(max, max(x, 0) * max(y)),
      USE(min, min(x, 1, {.keepdims = true})),
      USE(softmax, exp(x - max(x, 1, {.keepdims = true})) / sum(exp(x), 1, {.keepdims = true})),
      USE(matmul, matmul(x, y(slice(2)).T())),
      USE(matmul_of_itself, matmul(x.T(), x)),
      USE(matrix_vector, matmul(x, y(0))),
      USE(vector_matrix, matmul(x(ellipsis, 0), y)),
      USE(vector_vector, matmul(x(0), y(1))),
      USE(batched_matmul, matmul(x.reshape({2, 3, 2}), y.reshape({2, 2, 3}))),
      USE(broadcast_matmul, matmul(x.reshape({2, 1, 3, 2}), y.reshape({3, 2, 2}))),
      USE(outer_product, tensordot(x, y(0), 0)),
      USE(tensordot, tensordot(x.reshape({2, 3, 2}), y.reshape({3, 2, 2}), {2, 1}, {1, 0})),
  };
}

/// Those with a bool or integer result.
inline std::vector<Use> discreteUses() {
  return {
      USE(astype, (x * 10).astype(int32)),
      USE(comparisons, (x < y) * 1 + (x >= 1) * 2 + (x == y) * 4 + (y <= 1) * 8 + (x != 1) * 16),
      USE(logic, logical_or(logical_and(x > 1, y > 1), logical_not(x > y))),
      USE(all, all(x > y, 0)),
      USE(any, any(x > y, 1)),
      USE(argmax, argmax(x * y, 1)),
      USE(argmin, argmin(x) + argmin(y, 0)),
      USE(arange, arange(4) * (x > y)),
  };
}

#undef USE

} // namespace tnp::test
