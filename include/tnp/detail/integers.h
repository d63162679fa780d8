// For a host language whose own integers never wrap, as Python's do not.
#pragma once

#include "tnp/array.h"

namespace tnp::detail {

/// The operators that can leave the range of their operands' type.
enum class IntegerOperator : std::uint8_t {
  add,
  subtract,
  multiply,
  floor_divide,
  power,
  left_shift,
  negative,
  abs
};

/// `result`, which `op` has made of the weak arrays `a` and `b`; one operand is passed twice. If
/// that is an integer that has wrapped, an OverflowError is raised when it is computed.
TNP_API Array without_overflow(IntegerOperator op, const Array &a, const Array &b, Array result);

} // namespace tnp::detail
