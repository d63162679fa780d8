// `bind`: the one door from NumPy's functions to the primitives.
#pragma once

#include "Array/Node.h"
#include "Array/Operands.h"
#include "Core/Conditions.h"
#include "Tracing/Recorders/NanChecker.h"
#include "tnp/tree.h"

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace tnp::tracing {
using namespace arrays;

/// Runs `primitive`, or appends it to the innermost trace, and tells the tapes inside that trace.
Array bindAll(const core::Primitive &primitive, Operands operands, bool weak = false);

template <std::same_as<Array>... Each>
Array bind(const core::Primitive &primitive, const Each &...operands) {
  return bindAll(primitive, std::array<const Array *, sizeof...(Each)>{&operands...});
}

inline Array bindAll(const core::Primitive &primitive, const Arrays &operands) {
  return bindAll(primitive, pointersTo(operands));
}

/// The same for the operations that are no primitives.
void bindCheck(const core::Check &check, const Array &x);
Arrays bindControl(const core::Control &control, Arrays operands);
Arrays bindCall(const core::Call &call, Operands operands);

/// The result of `body`, which is the formula of the library's function `name`. To `debug::nans` it
/// is one operation, so a NaN that does not reach its result is no error.
template <class Body> auto asOneOperation(std::string_view name, const Body &body) {
  auto result = [&] {
    const core::FormulaName inside(name);
    return body();
  }();
  if (Recorder::innermost() && NanChecker::current())
    NanChecker::handOver(tree::leaves(result));
  return result;
}

/// An elementwise function of arrays of one spec, made of primitives. It must live as long as the
/// process, and do the same for all arrays of a dtype.
struct Composite {
  Array (*body)(const Arrays &);
};

/// Binds its primitives; or, where nothing records, runs them as one kernel that gives `dtype`.
Array bindComposite(std::string_view name, const Composite &composite, Operands operands,
                    DType dtype);

/// The result of `opcode` in `dtype`, if nothing records and the operands need no dispatch.
std::optional<Array> bindFlat(core::Opcode opcode, Operands operands, DType dtype);

/// Binds a `Constant`, whose spec has been checked. Every C++ number comes this way, so where
/// there is no trace it skips the dispatch. No tape needs to know.
Array constant(Scalar value, const Spec &spec, bool weak = false);

/// `Extent(integer)`, clamped to a range that proofs then know. A count of a mask's elements is
/// from 0 to the mask's size.
Extent extentWithin(const Array &integer, Extent lowest, Extent highest);

/// The number that `x` was made from, if a constant of that value may stand in for it: if it is
/// weak, and no gradient can flow to it.
std::optional<Scalar> literalOf(const Array &x);

/// An array on the user's `elements`, or on a copy if they are misaligned.
Array borrow(std::shared_ptr<const void> elements, const Spec &spec, const core::Dims &strides);
/// A new array with the value of `x`, which a tape can tell from `x`.
Array alias(const Array &x, bool weak);
inline Array alias(const Array &x) { return alias(x, x.is_weak()); }

/// A row-major array that shares no memory with `x`.
Array denseCopy(const Array &x);
/// `x` on the device of the innermost scope. It shares the memory of an `x` that is there already.
Array transfer(const Array &x, bool weak);
/// `x`, or a copy if it is lent: the result of a function that is no view in NumPy.
Array unshared(const Array &x);

/// `x` as the result of a function: on the device of the innermost scope, and no more weak than the
/// promotion mode allows.
Array placed(const Array &x);

/// `x` with memory, unless it depends on an argument of a trace or on a random draw.
std::optional<Array> knownValueOf(const Array &x);
/// `x`, in row-major order in memory if it has any.
Array makeRowMajor(const Array &x);

} // namespace tnp::tracing
