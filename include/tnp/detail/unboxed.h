// Scalars held by value, for a language binding whose users compute one element at a time.
//
// Making an `Array` and dispatching on it take several times as long as Python's whole `a + b`. So
// a binding keeps a scalar unboxed, and boxes it only when something needs an `Array`.
//
// Each function here is a shortcut. It gives the very bits that the same operation on arrays would,
// or it returns false and the caller runs that operation, which also raises any error. None asks
// `is_unobserved()`, which the caller must do first, for all but boxing and unboxing.
#pragma once

#include "tnp/detail/observers.h"
#include "tnp/variable.h"

#include <array>
#include <cstdint>
#include <span>

namespace tnp::detail {

struct Unboxed {
  /// The element as it lies in memory. A bool or an integer is extended to fill the first word, and
  /// a narrow float is padded with zeros.
  std::array<std::uint64_t, 2> words;
  DType dtype;
  /// Set for the language's own numbers, which are bool, int64, float64 or complex128.
  bool weak;
};

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  power,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  left_shift,
  right_shift,
  negative,
  abs,
  invert,
};

/// Each is the set of outcomes for which it holds, with one bit for each of less, equal, greater
/// and unordered.
enum class Relation : std::uint8_t {
  less = 0b0001,
  less_equal = 0b0011,
  equal = 0b0010,
  not_equal = 0b1101,
  greater = 0b0100,
  greater_equal = 0b0110,
};

TNP_API void unbox(const void *element, DType dtype, Unboxed &result) noexcept;
/// An array on the CPU. No trace or tape sees it being made, so each takes it for a captured one.
TNP_API Array box(const Unboxed &x);
/// A vector of `dtype`, which `store` accepts for each of the `elements`.
TNP_API Array box(std::span<const Unboxed> elements, DType dtype);

/// Writes `x` as a `dtype`, unless that is of a lower kind or cannot hold the integer.
TNP_API bool store(const Unboxed &x, DType dtype, void *element);

/// An index for each axis. A negative one counts from the end.
using Position = std::span<const std::int64_t>;

TNP_API bool load_element(const Array &x, Position position, Unboxed &result) noexcept;
TNP_API bool load_element(const Variable &x, Position position, Unboxed &result);
TNP_API bool store_element(const Variable &x, Position position, const Unboxed &value);

/// The view that `items` give, none of which holds an array. Unlike the others, it always applies.
TNP_API Variable unobserved_slice(const Variable &whole, std::span<const Index> items);

/// `result` must be neither of the operands.
TNP_API bool apply(Operator op, const Unboxed &a, const Unboxed &b, Unboxed &result);
TNP_API bool apply(Operator op, const Unboxed &x, Unboxed &result);
TNP_API bool compare(Relation relation, const Unboxed &a, const Unboxed &b, Unboxed &result);

} // namespace tnp::detail
