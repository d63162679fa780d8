// Trees: the nested containers of arrays that transformations take and return.
#pragma once

#include "tnp/array.h"
#include "tnp/error.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace tnp {

namespace random {
class Generator;
} // namespace random

/// Makes a value static: a traced function sees the value itself, and is traced again for each
/// different one. `T` needs `==`. Integers, enums and strings are static without it.
template <class T> struct Static {
  T value;

  Static() = default;
  Static(T initial) : value(std::move(initial)) {}
  operator const T &() const { return value; }
};

/// Specialize this to make someone else's type a tree. It needs one member,
///
///     static void for_each(T &tree, auto &&visit) { visit(tree.first); visit(tree.second); }
///
/// which visits each child in a fixed order, along with any static value that tells one
/// structure from another, such as a length. `T` must be copyable.
template <class T> struct TreeTraits;

/// A struct of your own is a tree when its `leaves()` ties all its members.
template <class T>
  requires requires(T tree) { tree.leaves(); }
struct TreeTraits<T> {
  static void for_each(T &tree, auto &&visit) {
    std::apply([&](auto &...children) { (visit(children), ...); }, tree.leaves());
  }
};

template <class... Ts> struct TreeTraits<std::tuple<Ts...>> {
  static void for_each(std::tuple<Ts...> &tree, auto &&visit) {
    std::apply([&](auto &...children) { (visit(children), ...); }, tree);
  }
};

template <class A, class B> struct TreeTraits<std::pair<A, B>> {
  static void for_each(std::pair<A, B> &tree, auto &&visit) {
    visit(tree.first);
    visit(tree.second);
  }
};

template <class T, std::size_t N> struct TreeTraits<std::array<T, N>> {
  static void for_each(std::array<T, N> &tree, auto &&visit) {
    for (T &child : tree)
      visit(child);
  }
};

template <class T> struct TreeTraits<std::vector<T>> {
  static void for_each(std::vector<T> &tree, auto &&visit) {
    visit(tree.size());
    for (T &child : tree)
      visit(child);
  }
};

template <class Key, class T, class Order> struct TreeTraits<std::map<Key, T, Order>> {
  static void for_each(std::map<Key, T, Order> &tree, auto &&visit) {
    visit(tree.size());
    for (auto &[key, child] : tree) {
      visit(Static<Key>(key));
      visit(child);
    }
  }
};

template <class T> struct TreeTraits<std::optional<T>> {
  static void for_each(std::optional<T> &tree, auto &&visit) {
    visit(tree.has_value());
    if (tree)
      visit(*tree);
  }
};

namespace detail {

template <class T> inline constexpr bool is_wrapped_static = false;
template <class T> inline constexpr bool is_wrapped_static<Static<T>> = true;

template <class T>
concept StaticValue = std::integral<T> || std::is_enum_v<T> || std::same_as<T, Shape> ||
                      std::same_as<T, std::vector<bool>> || std::same_as<T, random::Generator> ||
                      is_wrapped_static<T> || std::convertible_to<const T &, std::string_view>;

/// Deeper trees are refused before they can overflow the stack.
inline constexpr int max_tree_depth = 200;

/// Calls `on_array` for each array of `tree` and `on_static` for each static value.
template <class T>
void walk(T &tree, const auto &on_array, const auto &on_static, const int depth = 0) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::same_as<Plain, Array>) {
    on_array(tree);
  } else if constexpr (StaticValue<Plain>) {
    on_static(tree);
  } else if constexpr (requires { sizeof(TreeTraits<Plain>); }) {
    if (depth == max_tree_depth)
      throw ValueError("a tree is nested more than " + std::to_string(max_tree_depth) + " deep");
    // A type describes its children once, for const and mutable trees alike.
    TreeTraits<Plain>::for_each(const_cast<Plain &>(tree),
                                [&](auto &&child) { walk(child, on_array, on_static, depth + 1); });
  } else {
    static_assert(!std::floating_point<Plain>,
                  "tnp: a floating-point argument would compile anew for each value; take a "
                  "tnp::Array, or a tnp::Static<double> if that is what you want");
    static_assert(std::floating_point<Plain>,
                  "tnp: this type is not a tree; give it a leaves() that ties its members, "
                  "specialize tnp::TreeTraits, or wrap it in tnp::Static");
  }
}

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
  std::vector<Array> results = leaves(first);
  const auto apply = [&](const auto &...other_leaves) {
    if (((other_leaves.size() != results.size()) || ...))
      throw ValueError("tree::map: the trees hold different numbers of arrays");
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = f(results[i], other_leaves[i]...);
  };
  apply(leaves(others)...);
  return unflatten(first, std::move(results));
}

} // namespace tree
} // namespace tnp
