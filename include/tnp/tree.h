// Functions on trees.
#pragma once

#include "tnp/detail/signature.h"
#include "tnp/tree_traits.h"

#include <functional>

namespace tnp {

namespace detail {
TNP_API std::pair<Array, std::function<std::vector<Array>(const Array &)>>
ravel_leaves(const std::vector<Array> &leaves);
} // namespace detail

namespace tree {

/// The arrays of `tree`, in order.
template <class Tree> std::vector<Array> leaves(const Tree &tree) {
  std::vector<Array> found;
  detail::walk(tree, [&](const Array &leaf) { found.push_back(leaf); }, [](const auto &) {});
  return found;
}

/// A tree with the structure of `like` and the given arrays.
template <class Tree> Tree unflatten(Tree like, std::vector<Array> leaves) {
  std::size_t count = 0;
  const auto fill = [&](Array &leaf) {
    if (count++ < leaves.size())
      leaf = std::move(leaves[count - 1]);
  };
  detail::walk(like, fill, [](const auto &) {});
  if (count != leaves.size())
    throw ValueError("tree::unflatten: the tree holds " + std::to_string(count) + " arrays, got " +
                     std::to_string(leaves.size()));
  return like;
}

/// `f` applied to each array of `first`, together with the matching array of each other tree.
template <class F, class Tree, std::same_as<Tree>... Others>
Tree map(const F &f, const Tree &first, const Others &...others) {
  [[maybe_unused]] const auto require_alike = [&](const auto &other) {
    if (!detail::same_structure(first, other))
      throw ValueError("tree::map: the trees differ in structure: " +
                       detail::first_difference(first, other));
  };
  (require_alike(others), ...);
  std::vector<Array> results = leaves(first);
  const auto apply = [&](const auto &...other_leaves) {
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = f(results[i], other_leaves[i]...);
  };
  apply(leaves(others)...);
  return unflatten(first, std::move(results));
}

/// The arrays of `tree`, and its structure: a tree like it of empty arrays, for `unflatten`.
template <class Tree> std::pair<std::vector<Array>, Tree> flatten(const Tree &tree) {
  return {leaves(tree), map([](const Array &) { return Array(); }, tree)};
}

/// All elements of `tree` as one vector, and the function that turns such a vector back.
template <class Tree> std::pair<Array, std::function<Tree(const Array &)>> ravel(const Tree &tree) {
  auto [arrays, structure] = flatten(tree);
  auto [vector, cut] = detail::ravel_leaves(arrays);
  return {vector, [like = std::move(structure), split = std::move(cut)](const Array &given) {
            return unflatten(like, split(given));
          }};
}

} // namespace tree
} // namespace tnp
