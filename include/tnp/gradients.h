// Derivatives of functions: `grad`, `jvp` and `vjp`. They nest to any order.
#pragma once

#include "tnp/detail/callable.h"

#include <memory>
#include <optional>
#include <tuple>
#include <utility>

namespace tnp {

/// The type of `has_aux`.
struct HasAux {};
/// Tells `grad` that the function returns a pair, whose second item is only passed along.
inline constexpr HasAux has_aux;

namespace detail {

/// The value of `f`, which must be a float scalar, and its gradient at `arrays`.
TNP_API std::pair<Array, std::vector<Array>>
value_and_gradient(const std::function<Array(std::vector<Array>)> &f, std::vector<Array> arrays);

TNP_API std::pair<std::vector<Array>, std::vector<Array>>
value_and_tangents(const FlatFunction &f, std::vector<Array> primals, std::vector<Array> tangents);

TNP_API std::pair<std::vector<Array>, FlatFunction> value_and_pullback(const FlatFunction &f,
                                                                       std::vector<Array> primals);

TNP_API Array stop_gradient(const Array &x);

/// Gives `Rule::apply` a function of the arguments at `Argnums` alone, and those arguments.
template <class F, class Rule, std::size_t... Argnums> class Differentiation {
public:
  explicit Differentiation(F callable) : callable_(std::make_shared<F>(std::move(callable))) {}

protected:
  template <class... Ts> auto call(const Ts &...arguments) const {
    static_assert(((Argnums < sizeof...(Ts)) && ...), "tnp: grad names an argument past the last");
    std::tuple<Ts...> all(arguments...);
    const auto partial = [&](auto chosen) {
      if constexpr (sizeof...(Argnums) == 1)
        std::get<Argnums...>(all) = std::move(chosen);
      else
        std::tie(std::get<Argnums>(all)...) = std::move(chosen);
      return std::apply(*callable_, std::move(all));
    };
    if constexpr (sizeof...(Argnums) == 1)
      return Rule::apply(partial, copy_of(std::get<Argnums...>(all)));
    else
      return Rule::apply(partial, std::make_tuple(std::get<Argnums>(all)...));
  }

private:
  static auto copy_of(const auto &value) { return value; }

  std::shared_ptr<F> callable_;
};

template <bool WithValue, bool WithAux> struct GradientRule {
  template <class F, class Tree> static auto apply(const F &f, const Tree &sources) {
    using Result = std::invoke_result_t<const F &, Tree>;
    constexpr bool has_parts = requires(Result parts) { Array(std::get<0>(parts)); };
    constexpr bool fits = WithAux ? has_parts : std::convertible_to<Result, Array>;
    static_assert(fits || WithAux,
                  "tnp: grad needs a function that returns an Array; if it returns "
                  "a pair of that and something else, write grad(f, has_aux)");
    static_assert(fits || !WithAux,
                  "tnp: with has_aux, grad needs a function that returns std::pair(Array, aux)");
    if constexpr (fits)
      return checked_apply(f, sources);
    else if constexpr (WithValue || WithAux)
      return std::pair(Array(), Array());
    else
      return sources;
  }

private:
  template <class F, class Tree> static auto checked_apply(const F &f, const Tree &sources) {
    using Result = std::invoke_result_t<const F &, Tree>;
    std::optional<Result> result;
    const auto body = [&](std::vector<Array> watched) -> Array {
      result.emplace(f(tree::unflatten(sources, std::move(watched))));
      if constexpr (WithAux)
        return std::get<0>(*result);
      else
        return *result;
    };
    Tree gradients =
        tree::unflatten(sources, value_and_gradient(std::cref(body), tree::leaves(sources)).second);
    if constexpr (WithValue)
      return std::pair(TreeOf<Result>(std::move(result).value()), std::move(gradients));
    else if constexpr (WithAux)
      return std::pair(std::move(gradients), std::get<1>(std::move(result).value()));
    else
      return gradients;
  }
};

template <class Rule, std::size_t... Argnums, class F> auto differentiate(F f) {
  return WithParametersOf<Differentiation<F, Rule, Argnums...>, F>(std::move(f));
}

} // namespace detail

/// The gradient of `f`, which returns a float scalar, with respect to its first argument.
/// `grad<1>(f)` picks another argument, and `grad<0, 1>(f)` returns a tuple of gradients.
/// With `has_aux`, the result is a pair of that and the second item of `f`'s.
template <std::size_t First = 0, std::size_t... Rest, class F, std::same_as<HasAux>... Aux>
auto grad(F f, Aux...) {
  return detail::differentiate<detail::GradientRule<false, sizeof...(Aux) != 0>, First, Rest...>(
      std::move(f));
}

/// Like `grad`, but the result is a pair of what `f` returns and the gradient.
template <std::size_t First = 0, std::size_t... Rest, class F, std::same_as<HasAux>... Aux>
auto value_and_grad(F f, Aux...) {
  return detail::differentiate<detail::GradientRule<true, sizeof...(Aux) != 0>, First, Rest...>(
      std::move(f));
}

/// Forward mode: `f` of `primals`, and its derivative in the direction of `tangents`.
template <class F, class... Trees>
auto jvp(F &&f, const std::tuple<Trees...> &primals,
         const std::type_identity_t<std::tuple<Trees...>> &tangents) {
  detail::require_same_structure(primals, tangents,
                                 "jvp: the tangents need the structure of the primals");
  auto flat =
      std::apply([&](const Trees &...each) { return detail::Flattened(f, each...); }, primals);
  auto [values, slopes] =
      detail::value_and_tangents(std::ref(flat), tree::leaves(primals), tree::leaves(tangents));
  return std::pair(flat.rebuild(std::move(values)), flat.rebuild(std::move(slopes)));
}

/// Reverse mode: `f` of `primals`, and the function from a cotangent of that to a tuple of theirs.
template <class F, class... Trees> auto vjp(F &&f, const Trees &...primals) {
  detail::Flattened flat(f, primals...);
  auto [values, backward] =
      detail::value_and_pullback(std::ref(flat), tree::leaves(flat.arguments()));
  auto pullback = [backward = std::move(backward), like = flat.arguments(),
                   result = tree::flatten(flat.result()).second](
                      const typename decltype(flat)::Result &cotangent) {
    detail::require_same_structure(result, cotangent,
                                   "vjp: the cotangent needs the structure of the result");
    return tree::unflatten(like, backward(tree::leaves(cotangent)));
  };
  return std::pair(flat.rebuild(std::move(values)), std::move(pullback));
}

/// `tree`, as a constant to every derivative.
template <class Tree> Tree stop_gradient(const Tree &tree) {
  return tree::map(detail::stop_gradient, tree);
}

} // namespace tnp
