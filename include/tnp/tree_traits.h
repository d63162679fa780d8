// What counts as a tree: the nested containers of arrays that transformations take and return.
#pragma once

#include "tnp/array.h"
#include "tnp/error.h"
#include "tnp/variable.h"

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
class RandomState;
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

namespace detail {

/// Initializes any member of `Owner`, but no base.
template <class Owner, class> struct Initializer {
  template <class T> operator T() const;
  template <class T>
    requires std::is_base_of_v<T, Owner>
  operator T() const = delete;
};

/// Whether `T` can be seen to have more members than `Tied`.
template <class T, class Tied> inline constexpr bool omits_a_member = false;
template <class T, class... Tied>
  requires std::is_aggregate_v<T>
inline constexpr bool omits_a_member<T, std::tuple<Tied...>> =
    requires { T{Initializer<T, T>(), Initializer<T, Tied>()...}; };

} // namespace detail

/// A struct of your own is a tree when its `leaves()` ties all its members.
template <class T>
  requires requires(T tree) { tree.leaves(); }
struct TreeTraits<T> {
  static void for_each(T &tree, auto &&visit) {
    static_assert(
        !detail::omits_a_member<T, decltype(tree.leaves())>,
        "tnp: leaves() must tie every member, or a compiled function would miss its changes");
    std::apply([&](auto &...children) { (visit(writable(children)), ...); }, tree.leaves());
  }

private:
  /// A const `leaves()` ties the members of a tree that is not const.
  template <class Child> static Child &writable(const Child &child) {
    return const_cast<Child &>(child);
  }
};

// The standard library's containers.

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
concept RandomSource = OneOf<T, random::Generator, random::RandomState>;

template <class T>
concept StaticValue = std::integral<T> || std::is_enum_v<T> || std::same_as<T, Shape> ||
                      std::same_as<T, std::vector<bool>> || RandomSource<T> ||
                      is_wrapped_static<T> || std::convertible_to<const T &, std::string_view>;

/// Deeper trees are refused before they can overflow the stack.
inline constexpr int max_tree_depth = 200;

/// An `on_array` for `walk` that gets each `Variable` as it is.
template <class OnArray, class OnVariable> struct OnLeaves {
  OnArray array;
  OnVariable variable;

  void operator()(auto &leaf) const { array(leaf); }
};
template <class OnArray, class OnVariable>
OnLeaves(OnArray, OnVariable) -> OnLeaves<OnArray, OnVariable>;

/// Calls `on_array` for each array of `tree` and `on_static` for each static value. A `Variable`
/// counts as its present value, and one that `on_array` replaces becomes a private variable.
template <class T>
void walk(T &tree, const auto &on_array, const auto &on_static, const int depth = 0) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::same_as<Plain, Array>) {
    on_array(tree);
  } else if constexpr (std::derived_from<Plain, Variable>) {
    if constexpr (requires { on_array.variable; }) {
      on_array.variable(tree);
    } else if constexpr (std::invocable<decltype(on_array), const Array &>) {
      on_array(tree.value());
    } else {
      Array leaf;
      on_array(leaf);
      static_cast<Variable &>(tree) = private_variable(std::move(leaf));
    }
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

} // namespace tnp
