// What a ufunc knows of its function.
#pragma once

#include "NumPy/Library.h"

namespace tnp::detail {

struct UfuncDefinition {
  std::string name;
  std::int64_t nin, nout;
  FlatFunction function;
  PlainFunction plain = {};

  /// How many of the operands `dtype=` converts: none for a predicate, whose result is bool
  /// whatever it computes in.
  std::int64_t typedOperands = nin;
  /// Whether it works on the truth of its operands, which may then have any dtype.
  bool isLogical = false;
  /// Whether each element of the result depends only on the operands' elements in its place.
  bool isElementwise = true;
  /// Whether the user wrote it. It may then read values, have effects, and give any dtype.
  bool isOpaque = false;

  /// Whether it is associative and commutative, but for rounding.
  bool isReorderable = false;
  std::optional<Scalar> identity = {};
  /// Set if the primitives for reductions, running totals and scatters can apply it.
  std::optional<core::Combiner> combiner = {};

  /// The result of a function of two operands and one result.
  Array operator()(const Array &a, const Array &b) const {
    return plain.binary ? plain.binary(a, b) : function({a, b})[0];
  }
};

} // namespace tnp::detail

namespace tnp::numpy {

using Definition = detail::UfuncDefinition;

/// `x`, with 1 where `mask` does not hold. No function fails or makes a NaN for ones, and no
/// derivative reaches the elements that are left out.
Array harmlessUnless(const Array &mask, const Array &x);

/// The name of `method` for errors, such as "add.reduce". Throws unless `f` has from `minInputs` to
/// two operands, one result, and works element by element.
std::string requireMethod(const Definition &f, std::string_view method, std::int64_t minInputs = 2);

} // namespace tnp::numpy
