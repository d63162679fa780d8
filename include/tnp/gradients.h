// Reverse-mode differentiation: the tape, and `grad` on top of it.
#pragma once

#include "tnp/detail/callable.h"
#include "tnp/tree.h"

#include <memory>
#include <optional>
#include <tuple>
#include <utility>

namespace tnp {

/// Records what its thread computes from the watched arrays, from its construction until
/// `gradient` is called. Tapes nest, and work around and inside `function`.
class TNP_API GradientTape {
public:
  GradientTape();
  GradientTape(const GradientTape &) = delete;
  GradientTape &operator=(const GradientTape &) = delete;
  ~GradientTape();

  /// Starts to follow each array of `sources`.
  template <class Tree> void watch(const Tree &sources) { watch_arrays(tree::leaves(sources)); }

  /// The gradient of the sum of `target` with respect to each array of `sources`, in their
  /// structure. A source that is unconnected or no float gets zeros. This spends the tape.
  template <class Tree> Tree gradient(const Array &target, const Tree &sources) {
    return tree::unflatten(sources, gradient_arrays(target, tree::leaves(sources)));
  }

  /// The same for a list of arrays, but a source that is unconnected or no float gets nothing.
  std::vector<std::optional<Array>> gradient_if_connected(const Array &target,
                                                          const std::vector<Array> &sources);

  /// Stops recording, and keeps what has been recorded.
  void pause();
  /// Records again, on the calling thread.
  void resume();

private:
  void watch_arrays(const std::vector<Array> &sources);
  std::vector<Array> gradient_arrays(const Array &target, const std::vector<Array> &sources);

  class Recorder;
  std::unique_ptr<Recorder> recorder_;
};

namespace detail {

/// The value of `f`, which must be a float scalar, and its gradient at `arrays`.
TNP_API std::pair<Array, std::vector<Array>>
value_and_gradient(const std::function<Array(std::vector<Array>)> &f, std::vector<Array> arrays);

template <class F, bool WithValue, std::size_t... Argnums> class Differentiation {
public:
  explicit Differentiation(F callable) : callable_(std::make_shared<F>(std::move(callable))) {}

protected:
  template <class... Ts> auto call(const Ts &...arguments) const {
    static_assert(((Argnums < sizeof...(Ts)) && ...), "tnp: grad names an argument past the last");
    static_assert(std::convertible_to<std::invoke_result_t<F &, Ts...>, Array>,
                  "tnp: grad needs a function that returns an Array");
    std::tuple<Ts...> all(arguments...);
    const auto sources = std::make_tuple(std::get<Argnums>(all)...);
    const auto body = [&](std::vector<Array> watched) -> Array {
      std::tie(std::get<Argnums>(all)...) = tree::unflatten(sources, std::move(watched));
      return std::apply(*callable_, std::move(all));
    };
    auto [value, arrays] = value_and_gradient(std::cref(body), tree::leaves(sources));
    auto gradients = unwrap_single(tree::unflatten(sources, std::move(arrays)));
    if constexpr (WithValue)
      return std::pair(std::move(value), std::move(gradients));
    else
      return gradients;
  }

private:
  static auto unwrap_single(auto gradients) {
    if constexpr (sizeof...(Argnums) == 1)
      return std::get<0>(std::move(gradients));
    else
      return gradients;
  }

  std::shared_ptr<F> callable_;
};

} // namespace detail

/// The gradient of `f`, which returns a float scalar, with respect to its first argument.
/// `grad<1>(f)` picks another argument, and `grad<0, 1>(f)` returns a tuple of gradients.
template <std::size_t First = 0, std::size_t... Rest, class F> auto grad(F f) {
  return detail::WithParametersOf<detail::Differentiation<F, false, First, Rest...>, F>(
      std::move(f));
}

/// Like `grad`, but the result is a pair of `f`'s value and the gradient.
template <std::size_t First = 0, std::size_t... Rest, class F> auto value_and_grad(F f) {
  return detail::WithParametersOf<detail::Differentiation<F, true, First, Rest...>, F>(
      std::move(f));
}

} // namespace tnp
