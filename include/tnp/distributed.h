// Collectives among the processes that `mpirun` or `srun` has started.
//
// Every rank calls the same ones in the same order, on trees of the same shapes and dtypes. If they
// do not, each gets a ValueError. Without a launcher there is one rank, and MPI is not needed.
#pragma once

#include "tnp/tree.h"

namespace tnp {

namespace distributed {

/// The keywords of `all_gather`.
struct GatherOptions {
  std::int64_t axis = 0;
  /// Whether the ranks' arrays are concatenated along `axis`, and not stacked along a new one.
  bool tiled = false;
};

/// The keywords of `reduce_scatter`.
struct ScatterOptions {
  std::int64_t axis = 0;
  /// Whether each rank gets an equal part of `axis`, and not one index of it.
  bool tiled = false;
};

/// The keywords of `send_receive`. Nothing stands for no rank.
struct Peers {
  std::optional<int> destination = std::nullopt, source = std::nullopt;
};

} // namespace distributed

namespace detail {
struct FlatTree {
  std::vector<Array> leaves;
  /// The same on all ranks for the same structure; empty for a single array.
  std::string structure;
};

TNP_API std::string describe_structure(const Signature &structure);

template <class Tree> FlatTree flat_tree(const Tree &tree) {
  return {tree::leaves(tree),
          std::same_as<Tree, Array> ? "" : describe_structure(Signature::structure_of(tree))};
}

TNP_API std::vector<Array> all_reduce(const FlatTree &x, std::string_view op);
TNP_API std::vector<Array> all_gather(const FlatTree &x, distributed::GatherOptions options);
TNP_API std::vector<Array> reduce_scatter(const FlatTree &x, std::string_view op,
                                          distributed::ScatterOptions options);
TNP_API std::vector<Array> broadcast(const FlatTree &x, int root);
TNP_API std::vector<Array> send_receive(const FlatTree &x, distributed::Peers peers);
} // namespace detail

namespace distributed {

/// This process's number, from 0. The first call of any function here waits for all ranks.
TNP_API int rank();
/// How many ranks there are.
TNP_API int size();
/// Waits until all ranks have come this far.
TNP_API void barrier();

/// The "sum", "mean", "prod", "max" or "min" of `x` over all ranks, element by element.
template <class Tree> Tree all_reduce(const Tree &x, std::string_view op = "sum") {
  return tree::unflatten(x, detail::all_reduce(detail::flat_tree(x), op));
}

/// The `x` of all ranks, stacked in their order.
template <class Tree> Tree all_gather(const Tree &x, GatherOptions options = {}) {
  return tree::unflatten(x, detail::all_gather(detail::flat_tree(x), options));
}

/// What `all_reduce` gives, at the index `rank()` of one axis.
template <class Tree>
Tree reduce_scatter(const Tree &x, std::string_view op = "sum", ScatterOptions options = {}) {
  return tree::unflatten(x, detail::reduce_scatter(detail::flat_tree(x), op, options));
}

/// The `x` of the rank `root`. The others lend only their shapes and dtypes.
template <class Tree> Tree broadcast(const Tree &x, int root = 0) {
  return tree::unflatten(x, detail::broadcast(detail::flat_tree(x), root));
}

/// Sends `x` to `destination`, and gives the `x` of `source`, or zeros if there is none. A rank
/// with neither calls it all the same.
template <class Tree> Tree send_receive(const Tree &x, Peers peers) {
  return tree::unflatten(x, detail::send_receive(detail::flat_tree(x), peers));
}

} // namespace distributed
} // namespace tnp
