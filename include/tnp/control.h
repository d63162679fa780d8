// Branches and loops on traced values. Each traces its callables, and compiles to native control
// flow. A loop is compiled even when it is called eagerly. `location` becomes the source location
// of the operations.
#pragma once

#include "tnp/detail/callable.h"
#include "tnp/detail/signature.h"
#include "tnp/detail/source_line.h"

#include <iterator>
#include <string_view>

namespace tnp {

/// The keywords of `scan`.
struct ScanOptions {
  /// The number of steps, for when there is nothing to scan over.
  std::optional<ExtentLike> length = std::nullopt;
  /// Goes from the last row to the first.
  bool reverse = false;
};

namespace detail {

using Thunk = std::function<std::vector<Array>()>;
using Step = std::function<std::vector<Array>(const Array &, std::vector<Array>)>;

TNP_API std::vector<Array> cond(const Array &pred, const Thunk &on_true, const Thunk &on_false);
/// `branch` takes the position of one of the `count` branches.
TNP_API std::vector<Array> switch_(const Array &index, std::size_t count,
                                   const std::function<std::vector<Array>(std::size_t)> &branch);
TNP_API std::vector<Array> while_loop(const std::function<Array(std::vector<Array>)> &holds,
                                      const FlatFunction &body, std::vector<Array> initial);
TNP_API std::vector<Array> fori_loop(const Array &lower, const Array &upper, const Step &body,
                                     std::vector<Array> initial);
/// `f` takes the carries and then a row of each of `xs`. It gives the carries and then its rows.
TNP_API std::vector<Array> scan(std::string_view name, const FlatFunction &f,
                                std::vector<Array> initial, const std::vector<Array> &xs,
                                ScanOptions options);
TNP_API std::vector<Array> map_in_turn(const FlatFunction &f, std::vector<Array> elems);

template <class Carry> std::vector<Array> carry_leaves(const Carry &initial, const Carry &next) {
  require_same_structure(initial, next, "a loop's carry must keep its structure",
                         "; a number that changes must be an Array");
  return tree::leaves(next);
}

template <class F, class Carry, class X>
concept ScanBody =
    std::invocable<F &, const Carry &, const X &> &&
    PairOf<std::remove_cvref_t<std::invoke_result_t<F &, const Carry &, const X &>>, Carry>;

/// The structure of the branches' results. It is that of the first to be called, which under
/// `debug::eager` is the one that is taken.
template <class Tree> class BranchResults {
public:
  explicit BranchResults(const char *mismatch) : mismatch_(mismatch) {}

  std::vector<Array> leaves(const Tree &result) {
    if (first_)
      require_same_structure(*first_, result, mismatch_);
    else
      first_.emplace(result);
    return tree::leaves(result);
  }

  Tree rebuild(std::vector<Array> arrays) {
    return tree::unflatten(std::move(first_).value(), std::move(arrays));
  }

private:
  const char *mismatch_;
  std::optional<Tree> first_;
};

} // namespace detail

/// `true_fun(operands...)` if `pred` is not zero, else `false_fun(operands...)`. The two must agree
/// in structure, dtypes and shapes. The other one raises nothing, and adds nothing to a gradient.
template <class True, class False, class... Operands>
auto cond(const Array &pred, True &&true_fun, False &&false_fun, const Operands &...operands) {
  using Result = detail::TreeOf<std::invoke_result_t<True &, const Operands &...>>;
  constexpr bool agree = detail::Returns<False, Result, const Operands &...>;
  static_assert(agree, "tnp: the branches of cond must take its operands, and return one type");
  detail::BranchResults<Result> results("cond: the branches must agree in structure");
  const auto on_true = [&] { return results.leaves(true_fun(operands...)); };
  const auto on_false = [&]() -> std::vector<Array> {
    if constexpr (agree)
      return results.leaves(false_fun(operands...));
    else
      return {};
  };
  return results.rebuild(detail::cond(pred, on_true, on_false));
}

/// `branches[index](operands...)`, where an `index` out of range picks the nearest branch. They
/// must agree as those of `cond` do. Branches that give an `Array` may be a list in braces, and
/// others a `std::vector` of `std::function`s.
template <class... Operands,
          class Branches = std::vector<std::function<Array(const Operands &...)>>>
auto switch_(const Array &index, const Branches &branches, const Operands &...operands) {
  detail::BranchResults<detail::TreeOf<decltype(branches[0](operands...))>> results(
      "switch: the branches must agree in structure");
  return results.rebuild(detail::switch_(index, std::size(branches), [&](std::size_t position) {
    return results.leaves(branches[position](operands...));
  }));
}

/// Applies `body_fun` to the carry for as long as `cond_fun` of it holds. The carry is a tree that
/// keeps its dtypes and shapes; a weak array in it takes the dtype that the body gives it.
template <class Cond, class Body, class T>
auto while_loop(Cond &&cond_fun, Body &&body_fun, const T &init_val,
                std::source_location location = std::source_location::current()) {
  const detail::CallSite site(location);
  using Carry = detail::TreeOf<T>;
  constexpr bool fit = detail::Returns<Cond, Array, Carry> && detail::Returns<Body, Carry, Carry>;
  static_assert(fit,
                "tnp: while_loop needs a condition (carry) -> Array and a body (carry) -> "
                "carry, where the carry has the type of init_val, or is an Array for a number");
  const Carry &initial = init_val;
  if constexpr (fit) {
    const auto holds = [&](std::vector<Array> carry) -> Array {
      return cond_fun(tree::unflatten(initial, std::move(carry)));
    };
    const auto body = [&](std::vector<Array> carry) {
      return detail::carry_leaves<Carry>(initial,
                                         body_fun(tree::unflatten(initial, std::move(carry))));
    };
    return tree::unflatten(initial, detail::while_loop(holds, body, tree::leaves(initial)));
  } else {
    return initial;
  }
}

/// `carry = body_fun(i, carry)` for each `i` from `lower` up to but without `upper`, which may be
/// traced. `i` is a weak `Array`.
template <class Body, class T>
auto fori_loop(const Array &lower, const Array &upper, Body &&body_fun, const T &init_val,
               std::source_location location = std::source_location::current()) {
  const detail::CallSite site(location);
  using Carry = detail::TreeOf<T>;
  constexpr bool fits = detail::Returns<Body, Carry, const Array &, Carry>;
  static_assert(fits, "tnp: fori_loop needs a body (const Array &i, carry) -> carry, where the "
                      "carry has the type of init_val, or is an Array for a number");
  const Carry &initial = init_val;
  if constexpr (fits) {
    const auto body = [&](const Array &i, std::vector<Array> carry) {
      return detail::carry_leaves<Carry>(initial,
                                         body_fun(i, tree::unflatten(initial, std::move(carry))));
    };
    return tree::unflatten(initial, detail::fori_loop(lower, upper, body, tree::leaves(initial)));
  } else {
    return initial;
  }
}

/// `[carry, y] = f(carry, x)` for each row `x` of the tree `xs`. Gives a pair of the last carry and
/// the `y`s, stacked.
template <class F, class T, class Xs>
auto scan(F &&f, const T &init, const Xs &xs, ScanOptions options = {},
          std::source_location location = std::source_location::current()) {
  const detail::CallSite site(location);
  using Carry = detail::TreeOf<T>;
  constexpr bool fits = detail::ScanBody<F, Carry, Xs>;
  static_assert(fits, "tnp: scan needs a body (carry, x) -> std::pair(carry, y), where the carry "
                      "has the type of init, or is an Array for a number");
  const Carry &initial = init;
  if constexpr (fits) {
    const auto step = [&](const Carry &carry, const Xs &x) {
      auto [next, y] = f(carry, x);
      detail::carry_leaves<Carry>(initial, next);
      return std::pair<Carry, detail::TreeOf<decltype(y)>>(std::move(next), std::move(y));
    };
    detail::Flattened flat(step, initial, xs);
    return flat.rebuild(
        detail::scan("scan", std::ref(flat), tree::leaves(initial), tree::leaves(xs), options));
  } else {
    return std::pair(initial, Array());
  }
}

/// What `vectorized_map` gives, but computed one row after another.
template <class F, class... Trees> auto map_fn(F &&f, const Trees &...elems) {
  detail::Flattened row(f, elems...);
  return row.rebuild(detail::map_in_turn(std::ref(row), tree::leaves(row.arguments())));
}

/// Throws a ValueError with `message` unless every element of `condition` holds. In compiled code
/// that happens when the function runs.
TNP_API void check(const Array &condition, std::string_view message,
                   std::source_location location = std::source_location::current());

} // namespace tnp
