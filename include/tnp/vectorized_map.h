// `vectorized_map`: a function of one row, run on all rows at once.
#pragma once

#include "tnp/detail/callable.h"
#include "tnp/tree.h"

#include <optional>
#include <tuple>

namespace tnp {

namespace detail {
TNP_API std::vector<Array> map_rows(const FlatFunction &f, const std::vector<Array> &arrays);
} // namespace detail

/// The results of `f` on each row of `elems`, stacked. `f` is traced once and its program is
/// rewritten to work on whole batches; there is no loop. Each of `elems` is a tree whose arrays
/// share their first extent, or have 1 there and broadcast.
template <class F, class... Trees> auto vectorized_map(F &&f, const Trees &...elems) {
  static_assert(std::invocable<F &, Trees...>,
                "tnp: vectorized_map needs a function that takes one row of each of its elems");
  std::optional<std::remove_cvref_t<std::invoke_result_t<F &, Trees...>>> row_result;
  const std::tuple<Trees...> batches(elems...);
  const auto body = [&](std::vector<Array> rows) {
    return tree::leaves(
        row_result.emplace(std::apply(f, tree::unflatten(batches, std::move(rows)))));
  };
  std::vector<Array> stacked = detail::map_rows(std::cref(body), tree::leaves(batches));
  return tree::unflatten(std::move(row_result).value(), std::move(stacked));
}

} // namespace tnp
