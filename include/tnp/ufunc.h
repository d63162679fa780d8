// Elementwise functions as objects, with NumPy's keywords and methods.
#pragma once

#include "tnp/detail/callable.h"
#include "tnp/index.h"
#include "tnp/numbers.h"
#include "tnp/reductions.h"
#include "tnp/variable.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tnp {

namespace detail {
struct UfuncDefinition;

/// The function that a ufunc of one result stands for. At most one of the two is set.
struct PlainFunction {
  Array (*unary)(const Array &) = nullptr;
  Array (*binary)(const Array &, const Array &) = nullptr;
};
} // namespace detail

/// The keywords of a call of a `ufunc`.
struct UfuncOptions {
  /// Where to write each result, which is broadcast and cast to fit.
  std::vector<std::optional<Variable>> out = {};
  /// The elements to compute. The others keep what `out` holds, or are zero without one. They raise
  /// nothing, and add nothing to a gradient.
  std::optional<Array> where = std::nullopt;
  /// The dtype to compute in, which the result has.
  std::optional<DType> dtype = std::nullopt;
  /// The rule of `can_cast` for the operands and for `out`.
  std::string casting = "same_kind";
};

/// An elementwise function with NumPy's keywords and methods: `ufunc("maximum").accumulate(x)`.
class TNP_API ufunc { // NOLINT(readability-identifier-naming): NumPy's name
public:
  /// tnp's function of that name.
  explicit ufunc(std::string_view name);
  /// A function of your own, from `nin` arrays to `nout`, which must work element by element. Its
  /// methods call it for one row after another.
  ufunc(std::string name, detail::FlatFunction function, std::int64_t nin, std::int64_t nout,
        std::optional<Scalar> identity = {});

  /// The name of the function.
  const std::string &name() const;
  /// The number of operands.
  std::int64_t nin() const;
  /// The number of results.
  std::int64_t nout() const;
  /// What `reduce` gives for no elements, if there is such a value.
  std::optional<Scalar> identity() const;

  /// The results of the function: `ufunc("divide")({a, b}, {.out = {z}, .where = b != 0})`.
  std::vector<Array> operator()(const std::vector<Array> &operands,
                                const UfuncOptions &options = {}) const;
  /// The results for each element of `a` with each of `b`: they have the axes of both.
  std::vector<Array> outer(const Array &a, const Array &b, const UfuncOptions &options = {}) const;

  /// Combines the elements along `axis`, from first to last. A function whose order does not matter
  /// may take another, and can combine along several axes.
  Array reduce(const Array &array, const Axes &axis = 0,
               const AccumulateOptions &options = {}) const;
  /// What `reduce` gives for the elements up to each position along `axis`.
  Array accumulate(const Array &array, std::int64_t axis = 0,
                   std::optional<DType> dtype = {}) const;
  /// What `reduce` gives from each of `indices` up to the next, or to the end. Where the next is no
  /// larger, that is the one element.
  Array reduceat(const Array &array, const Numbers &indices, std::int64_t axis = 0,
                 std::optional<DType> dtype = {}) const;
  /// Applies the function in place to the elements of `a` at `indices`, with `b` as its second
  /// operand. Repeated positions take their turns in order.
  void at(const Variable &a, const std::vector<Index> &indices,
          const std::optional<Array> &b = {}) const;

private:
  std::shared_ptr<const detail::UfuncDefinition> definition_;
};

namespace detail {
/// The name of each of tnp's ufuncs, with its function for calls that have no keywords.
TNP_API std::vector<std::pair<std::string, PlainFunction>> plain_functions();
} // namespace detail

} // namespace tnp
