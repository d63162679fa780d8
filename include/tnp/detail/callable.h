// Lets a transformed callable keep the parameter list of the original.
#pragma once

#include "tnp/tree.h"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace tnp::detail {

/// A traced body, from the arrays of its arguments to the arrays of its result.
using FlatFunction = std::function<std::vector<Array>(std::vector<Array>)>;

/// What a transformation makes of a result or a carry of type `T`: an `Array` of a number.
template <class T>
using TreeOf = std::conditional_t<Number<std::remove_cvref_t<T>>, Array, std::remove_cvref_t<T>>;

/// `f` as a function of the arrays of its arguments, which remembers the structure of its result.
template <class F, class... Trees> class Flattened {
public:
  using Result = TreeOf<std::invoke_result_t<F &, Trees...>>;

  explicit Flattened(F &f, const Trees &...arguments) : f_(f), arguments_(arguments...) {}

  std::vector<Array> operator()(std::vector<Array> arrays) {
    return tree::leaves(
        result_.emplace(std::apply(f_, tree::unflatten(arguments_, std::move(arrays)))));
  }

  const std::tuple<Trees...> &arguments() const { return arguments_; }
  /// The last result.
  const Result &result() const { return result_.value(); }
  /// A tree like that one, of `arrays`.
  Result rebuild(std::vector<Array> arrays) const {
    return tree::unflatten(result(), std::move(arrays));
  }

private:
  F &f_;
  std::tuple<Trees...> arguments_;
  std::optional<Result> result_;
};

/// Stands for the parameters of a generic or overloaded callable, which each call decides.
struct Deduced {};

template <class Result, class... Ps>
std::tuple<std::remove_cvref_t<Ps>...> parameters_of(const std::function<Result(Ps...)> &);

template <class F> struct ParametersOf {
  using type = Deduced;
};
template <class F>
  requires requires(F f) { std::function(f); }
struct ParametersOf<F> {
  using type = decltype(parameters_of(std::function(std::declval<F>())));
};

/// What a generic callable receives: a float as a weak array, and text as a string.
template <class T>
using DeducedParameter = std::conditional_t<
    std::floating_point<T> || Complex<T>, Array,
    std::conditional_t<std::convertible_to<const T &, std::string_view>, std::string, T>>;

template <class Parameter, class T> decltype(auto) as_parameter(const T &argument) {
  if constexpr (std::same_as<Parameter, T>)
    return argument;
  else
    return Parameter(argument);
}

/// Gives `Transformation`, which has a variadic `call`, the call operator of `F`.
template <class Transformation, class F, class Parameters = typename ParametersOf<F>::type>
class WithParametersOf;

template <class Transformation, class F, class... Ps>
class WithParametersOf<Transformation, F, std::tuple<Ps...>> : protected Transformation {
public:
  using Transformation::Transformation;

  auto operator()(const Ps &...arguments) const { return this->call(arguments...); }

protected:
  static auto convert(const auto &use, const Ps &...arguments) { return use(arguments...); }
};

template <class Transformation, class F>
class WithParametersOf<Transformation, F, Deduced> : protected Transformation {
public:
  using Transformation::Transformation;

  template <class... Ts> auto operator()(const Ts &...arguments) const {
    return this->call(as_parameter<DeducedParameter<Ts>>(arguments)...);
  }

protected:
  template <class... Ts> static auto convert(const auto &use, const Ts &...arguments) {
    return use(as_parameter<DeducedParameter<Ts>>(arguments)...);
  }
};

} // namespace tnp::detail
