// Ways to tell differentiation what to do: rules of one's own, and checkpoints.
#pragma once

#include "tnp/detail/source_line.h"
#include "tnp/function.h"

#include <memory>

namespace tnp {

namespace detail {

struct CustomCall {
  std::string name;
  /// Covers the function's identity too, so that a rule's call of its own function shows.
  Signature signature = {};
  std::vector<Array> arrays = {};
  /// Where the function got its rule, if that was in C++.
  std::source_location location = {};
};

/// From the arguments and their tangents to the results and theirs.
using JvpRule = std::function<std::pair<std::vector<Array>, std::vector<Array>>(
    std::vector<Array>, std::vector<Array>)>;

/// Gives the results, and the structure that `f` left for them.
TNP_API std::pair<std::vector<Array>, std::any>
with_jvp(const CustomCall &call, const TraceCache::Body &f, const JvpRule &rule);

/// In a rule: the tangents of `results`, by the linear map whose transpose is `backward`.
TNP_API std::vector<Array> adjoint(std::string_view name, std::vector<Array> tangents,
                                   const std::vector<Array> &results, const FlatFunction &backward);

/// `cotangents` as arrays of `specs`, which a rule's must have, but for numbers and for integers.
TNP_API std::vector<Array> conform_cotangents(std::string_view name, std::vector<Array> cotangents,
                                              const std::vector<Spec> &specs);

/// Whether the calling thread is in the rule of a function that has run eagerly. The primals then
/// have values, and so will the cotangents.
TNP_API bool is_in_eager_rule();

TNP_API std::vector<Array> checkpoint(const std::function<std::vector<Array>()> &f);

/// `Rule` takes a tuple of arguments and the arrays of their tangents, and gives the arrays of the
/// result and of its tangent.
template <class F, class Rule> class WithRule {
public:
  WithRule(const char *name, F f, Rule rule, std::source_location location)
      : name_(name), parts_(std::make_shared<std::pair<F, Rule>>(std::move(f), std::move(rule))),
        location_(location) {}

protected:
  template <class... Ts> auto call(const Ts &...arguments) const {
    const CallSite site(location_);
    Flattened flat(parts_->first, arguments...);
    CustomCall call{.name = name_, .location = location_};
    call.signature.add_argument(
        std::tuple(reinterpret_cast<std::intptr_t>(parts_.get()), arguments...), call.arrays);
    const auto body = [&](std::vector<Array> arrays, std::any &structure) {
      std::vector<Array> results = flat(std::move(arrays));
      structure = flat.result();
      return results;
    };
    const auto rule = [&](std::vector<Array> primals, std::vector<Array> tangents) {
      return parts_->second(tree::unflatten(flat.arguments(), std::move(primals)),
                            std::move(tangents));
    };
    auto [results, structure] = with_jvp(call, body, rule);
    return tree::unflatten(std::any_cast<typename decltype(flat)::Result>(structure),
                           std::move(results));
  }

private:
  const char *name_;
  std::shared_ptr<std::pair<F, Rule>> parts_;
  std::source_location location_;
};

template <class F> class Checkpointing {
public:
  Checkpointing(F callable, std::source_location location)
      : callable_(std::make_shared<F>(std::move(callable))), location_(location) {}

protected:
  template <class... Ts> auto call(const Ts &...arguments) const {
    const CallSite site(location_);
    Flattened flat(*callable_, arguments...);
    return flat.rebuild(checkpoint([&] { return flat(tree::leaves(flat.arguments())); }));
  }

private:
  std::shared_ptr<F> callable_;
  std::source_location location_;
};

} // namespace detail

/// `f`, with `rule` as its derivative in both modes. `rule` takes a tuple of the arguments and one
/// of their tangents, and returns a pair of the result and its tangent, which must be linear in
/// theirs. It may call the function that this returns.
template <class F, class Rule>
auto custom_jvp(F f, Rule rule, std::source_location location = std::source_location::current()) {
  auto flat = [rule = std::move(rule)](const auto &primals, std::vector<Array> tangents) {
    const auto [result, tangent] = rule(primals, tree::unflatten(primals, std::move(tangents)));
    return std::pair(tree::leaves(result), tree::leaves(tangent));
  };
  return detail::WithParametersOf<detail::WithRule<F, decltype(flat)>, F>(
      "custom_jvp", std::move(f), std::move(flat), location);
}

/// `f`, with a rule for reverse mode. `forward` takes the arguments, and returns a pair of the
/// result and any residuals. `backward` takes those and the result's cotangent, and returns a tuple
/// of the arguments'.
template <class F, class Forward, class Backward>
auto custom_vjp(F f, Forward forward, Backward backward,
                std::source_location location = std::source_location::current()) {
  auto flat = [forward = std::move(forward),
               backward = std::move(backward)](const auto &primals, std::vector<Array> tangents) {
    const auto pair = std::apply(forward, primals);
    const auto pullback = [&](std::vector<Array> cotangents) {
      return tree::leaves(
          backward(std::get<1>(pair), tree::unflatten(std::get<0>(pair), std::move(cotangents))));
    };
    const std::vector<Array> results = tree::leaves(std::get<0>(pair));
    return std::pair(results,
                     detail::adjoint("custom_vjp", std::move(tangents), results, pullback));
  };
  return detail::WithParametersOf<detail::WithRule<F, decltype(flat)>, F>(
      "custom_vjp", std::move(f), std::move(flat), location);
}

/// `f`, whose values reverse mode computes again instead of keeping them.
template <class F>
auto checkpoint(F f, std::source_location location = std::source_location::current()) {
  return detail::WithParametersOf<detail::Checkpointing<F>, F>(std::move(f), location);
}

} // namespace tnp
