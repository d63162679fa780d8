// Finds the integer results that have wrapped, by their signs or by computing them again in
// float64.
#include "tnp/detail/integers.h"

#include "NumPy/Library.h"
#include "Tracing/Traces/Trace.h"

namespace tnp::detail {

using namespace numpy;

/// No sum or product of operands up to this size overflows. A float64 misses a 64-bit integer by
/// far less than this, and one that has wrapped misses by far more.
constexpr std::int64_t kSmall = std::int64_t{1} << 31;

static Array inFloats(IntegerOperator op, const Array &a, const Array &b, const Array &result) {
  switch (op) {
  case IntegerOperator::add:
    return a + b;
  case IntegerOperator::subtract:
    return a - b;
  case IntegerOperator::multiply:
    return a * b;
  case IntegerOperator::floor_divide:
    return where(b == -1, -a, result);
  case IntegerOperator::power:
    return power(a, b);
  case IntegerOperator::left_shift:
    return a * exp2(b);
  case IntegerOperator::negative:
    return -a;
  case IntegerOperator::abs:
    break;
  }
  return abs(a);
}

/// A loop's counter cannot get from an ordinary number to the end of int64 by small steps, or by
/// changes of sign. No range analysis knows that, and a check would stay in each iteration of most
/// `while` loops.
static bool isStepOfCounter(IntegerOperator op, const Array &a, const Array &b) {
  const auto isSmallNumber = [](const Array &x) {
    const std::optional<Scalar> literal = tracing::literalOf(x);
    return literal && std::abs(literal->as<double>()) <= kSmall;
  };
  const bool isSmallStep = (op == IntegerOperator::add || op == IntegerOperator::subtract) &&
                           (isSmallNumber(a) || isSmallNumber(b));
  return (isSmallStep || op == IntegerOperator::negative || op == IntegerOperator::abs) &&
         tracing::Trace::anyRepeated();
}

/// Small operands are safe. Saying so changes no outcome, but lets range analysis drop the check,
/// as for arithmetic on a loop's index.
static Array magnitudeOf(const Array &a, const Array &b) {
  return maximum(maximum(a, b), -1 - minimum(a, b));
}

/// More than `kSmall` just where `result` has wrapped.
static Array missOf(IntegerOperator op, const Array &a, const Array &b, const Array &result) {
  const bool isSigned = result.dtype() == int64;
  // Sums are the most common by far, in indices. Their signs tell, in a few instructions.
  if (isSigned && (op == IntegerOperator::add || op == IntegerOperator::subtract)) {
    const Array first = astype(a, int64), second = astype(b, int64),
                other = op == IntegerOperator::add ? result : first;
    return where(((first ^ result) & (second ^ other)) < 0, magnitudeOf(first, second), 0);
  }
  const Array computed = astype(result, float64),
              exact = inFloats(op, astype(a, float64), astype(b, float64), computed);
  Array miss = astype(abs(exact - computed), int64);
  if (!isSigned || op == IntegerOperator::power || op == IntegerOperator::left_shift)
    return miss;
  return minimum(miss, magnitudeOf(astype(a, int64), astype(b, int64)));
}

Array without_overflow(IntegerOperator op, const Array &a, const Array &b, Array result) {
  if (!core::isInteger(result.dtype()) || isStepOfCounter(op, a, b))
    return result;
  const Formula formula(a, b);
  requireRange(missOf(op, a, b, result), core::lowest(int64).as<std::int64_t>(), kSmall,
               abi::ErrorKind::Overflow,
               "arithmetic on traced Python integers must fit in 64 bits, but it overflows; make "
               "the integer static or a float, or make it an array if it should wrap");
  return result;
}

} // namespace tnp::detail
