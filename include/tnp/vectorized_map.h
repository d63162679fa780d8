// `vectorized_map` and `vmap`: a function of one row, run on all rows at once.
#pragma once

#include "tnp/detail/callable.h"
#include "tnp/manipulation.h"

#include <optional>
#include <tuple>

namespace tnp {

namespace detail {
template <class F> class Mapping;
TNP_API std::vector<Array> map_rows(const FlatFunction &f, const std::vector<Array> &arrays);
} // namespace detail

/// The results of `f` on each row of `elems`, stacked. `f` is traced once and its program is
/// rewritten to work on whole batches; there is no loop. Each of `elems` is a tree whose arrays
/// share their first extent, or have 1 there and broadcast.
template <class F, class... Trees> auto vectorized_map(F &&f, const Trees &...elems) {
  static_assert(std::invocable<F &, Trees...>,
                "tnp: vectorized_map needs a function that takes one row of each of its elems");
  detail::Flattened row(f, elems...);
  return row.rebuild(detail::map_rows(std::ref(row), tree::leaves(row.arguments())));
}

/// The axis to map over: one for all arguments, or one for each. `std::nullopt` passes an argument
/// as it is.
class InAxes {
public:
  InAxes(std::int64_t axis = 0) : axes_{axis}, shared_(true) {}
  InAxes(std::initializer_list<std::optional<std::int64_t>> axes) : axes_(axes) {}

private:
  template <class F> friend class detail::Mapping;

  /// The axis for the argument at `position`, of `count`.
  std::optional<std::int64_t> of(std::size_t position, std::size_t count) const {
    if (!shared_ && axes_.size() != count)
      throw ValueError("vmap: in_axes needs one entry for each argument");
    return axes_[shared_ ? 0 : position];
  }

  std::vector<std::optional<std::int64_t>> axes_;
  bool shared_ = false;
};

namespace detail {

/// `in_axes` has an entry for each of `arrays`. The results' rows run along their first axes.
TNP_API std::vector<Array> map_axes(const FlatFunction &f, const std::vector<Array> &arrays,
                                    const std::vector<std::optional<std::int64_t>> &in_axes);

template <class F> class Mapping {
public:
  Mapping(F callable, InAxes in_axes, std::int64_t out_axis)
      : callable_(std::make_shared<F>(std::move(callable))), in_axes_(std::move(in_axes)),
        out_axis_(out_axis) {}

protected:
  template <class... Ts> auto call(const Ts &...arguments) const {
    std::vector<std::optional<std::int64_t>> axes;
    std::size_t position = 0;
    (axes.insert(axes.end(), tree::leaves(arguments).size(),
                 in_axes_.of(position++, sizeof...(Ts))),
     ...);
    Flattened row(*callable_, arguments...);
    return tree::map([&](const Array &stacked) { return moveaxis(stacked, 0, out_axis_); },
                     row.rebuild(map_axes(std::ref(row), tree::leaves(row.arguments()), axes)));
  }

private:
  std::shared_ptr<F> callable_;
  InAxes in_axes_;
  std::int64_t out_axis_;
};

} // namespace detail

/// `f`, mapped as by `vectorized_map` over the given axis of each argument:
/// `vmap(f, {std::nullopt, 0})`. The results have their rows along `out_axes`.
template <class F> auto vmap(F f, InAxes in_axes = {}, std::int64_t out_axes = 0) {
  return detail::WithParametersOf<detail::Mapping<F>, F>(std::move(f), std::move(in_axes),
                                                         out_axes);
}

} // namespace tnp
