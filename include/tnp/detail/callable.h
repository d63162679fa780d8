// Lets a transformed callable keep the parameter list of the original.
#pragma once

#include "tnp/tree.h"

#include <concepts>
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

/// `T` by value, and a `Variable` for what indexing one gives.
template <class T>
using Decayed = std::conditional_t<AnyVariable<T>, Variable, std::remove_cvref_t<T>>;

/// What a transformation makes of a result or a carry of type `T`: an `Array` of a number.
template <class T>
using TreeOf = std::conditional_t<Number<std::remove_cvref_t<T>>, Array, Decayed<T>>;

// A template that checks its callable goes on only if the check has passed, and else returns a
// placeholder. The compiler then prints one assertion, and none of the errors that would follow.

/// `F` can be called on `Ts`, and its result converts to `Result`.
template <class F, class Result, class... Ts>
concept Returns =
    std::invocable<F &, Ts...> && std::convertible_to<std::invoke_result_t<F &, Ts...>, Result>;

/// `auto [first, second]` takes a `T` apart, and `first` converts to `First`.
template <class T, class First>
concept PairOf =
    // NOLINTNEXTLINE(modernize-type-traits): tuple_size_v is a hard error for other types
    (std::tuple_size<T>::value == 2 && std::convertible_to<std::tuple_element_t<0, T>, First>) ||
    std::is_aggregate_v<T>;

template <class F, class... Ts>
concept NeedsReferences = !std::invocable<F &, Ts...> && std::invocable<F &, Ts &...>;

/// Whether a transformation can call `F` on copies of `Ts`. If not, that is an error.
template <class F, class... Ts> constexpr bool check_parameters() {
  constexpr bool takes_copies = !NeedsReferences<F, Ts...>, fits = std::invocable<F &, Ts...>;
  static_assert(
      takes_copies,
      "tnp: a parameter cannot be an Array &, since the function runs on copies; take a "
      "const Array & and return the new value, or take a tnp::Variable by value to write to it");
  static_assert(fits || !takes_copies, "tnp: the function does not take these arguments");
  return fits;
}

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
    std::conditional_t<std::convertible_to<const T &, std::string_view>, std::string, Decayed<T>>>;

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

  auto operator()(const Ps &...arguments) const {
    if constexpr (check_parameters<F, Ps...>())
      return this->call(arguments...);
    else
      return Array();
  }

protected:
  static auto convert(const auto &use, const Ps &...arguments) { return use(arguments...); }
};

template <class Transformation, class F>
class WithParametersOf<Transformation, F, Deduced> : protected Transformation {
public:
  using Transformation::Transformation;

  template <class... Ts> auto operator()(const Ts &...arguments) const {
    if constexpr (check_parameters<F, DeducedParameter<Ts>...>())
      return this->call(as_parameter<DeducedParameter<Ts>>(arguments)...);
    else
      return Array();
  }

protected:
  template <class... Ts> static auto convert(const auto &use, const Ts &...arguments) {
    return use(as_parameter<DeducedParameter<Ts>>(arguments)...);
  }
};

} // namespace tnp::detail
