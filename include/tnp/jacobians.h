// Whole matrices of derivatives.
#pragma once

#include "tnp/gradients.h"

namespace tnp {

namespace detail {

enum class Mode : std::uint8_t { forward, reverse };

/// For each result of `f`, its Jacobian for each of `arrays`.
TNP_API std::vector<std::vector<Array>> jacobians(const FlatFunction &f, std::vector<Array> arrays,
                                                  Mode mode);

template <Mode Direction> struct JacobianRule {
  template <class F, class Tree> static Tree apply(const F &f, const Tree &sources) {
    static_assert(std::convertible_to<std::invoke_result_t<const F &, Tree>, Array>,
                  "tnp: a Jacobian needs a function that returns an Array");
    Flattened flat(f, sources);
    return tree::unflatten(sources, jacobians(std::ref(flat), tree::leaves(sources), Direction)[0]);
  }
};

} // namespace detail

/// The Jacobian of `f`, which returns an `Array`, with the axes of that and then those of the
/// argument. Arguments are picked as for `grad`. Forward mode costs as much as a call for each
/// element of the argument.
template <std::size_t First = 0, std::size_t... Rest, class F> auto jacfwd(F f) {
  return detail::differentiate<detail::JacobianRule<detail::Mode::forward>, First, Rest...>(
      std::move(f));
}

/// The same in reverse mode, which costs as much as a gradient for each element of the result.
template <std::size_t First = 0, std::size_t... Rest, class F> auto jacrev(F f) {
  return detail::differentiate<detail::JacobianRule<detail::Mode::reverse>, First, Rest...>(
      std::move(f));
}

/// The second derivatives of `f` for one argument, which is an `Array`.
template <std::size_t Argnum = 0, class F> auto hessian(F f) {
  return jacfwd<Argnum>(jacrev<Argnum>(std::move(f)));
}

} // namespace tnp
