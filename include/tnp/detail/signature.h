// What tells one trace of a function from another.
#pragma once

#include "tnp/detail/small_vector.h"
#include "tnp/settings.h"
#include "tnp/tree_traits.h"

#include <algorithm>
#include <any>
#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace tnp::detail {

struct KeyStream;

inline int scope_number() {
  const std::optional<Device> scope = DeviceScope::current();
  return scope ? Access::number(*scope) : -1;
}

/// The types, tree structures, array specs, devices and static values of a call's arguments.
struct Signature {
  /// A `Static<T>` that only its own `==` can compare.
  struct Opaque {
    std::any value;
    bool (*equal)(const std::any &, const std::any &);

    friend bool operator==(const Opaque &a, const Opaque &b) {
      return a.value.type() == b.value.type() && a.equal(a.value, b.value);
    }
  };

  /// Where an argument's part of `words` and of `opaque` ends.
  struct End {
    std::uint32_t words, opaque;
  };

  SmallVector<std::int64_t, 32> words{promotion_settings(), scope_number()};
  std::vector<Opaque> opaque = {};
  SmallVector<End, 8> ends = {};
  /// Those of the generators. Which ones they are does not tell signatures apart.
  std::vector<std::shared_ptr<KeyStream>> streams = {};
  /// Whether `words` has the extents of the arrays, and not only their ranks.
  bool has_extents = true;

  /// Describes the next argument, and appends its arrays to `arrays`.
  template <class T> void add_argument(const T &argument, std::vector<Array> &arrays) {
    words.push_back(reinterpret_cast<std::intptr_t>(&typeid(T)));
    const auto on_array = [&](const Array &array) {
      arrays.push_back(array);
      words.push_back((Access::number(array.device()) << 16) +
                      (static_cast<std::int64_t>(array.dtype()) << 1) + (array.is_weak() ? 1 : 0));
      add_shape(array.shape());
    };
    walk(argument, on_array, [&](const auto &value) { add_static(value); });
    ends.push_back({.words = static_cast<std::uint32_t>(words.size()),
                    .opaque = static_cast<std::uint32_t>(opaque.size())});
  }

  void add_shape(const Shape &shape) {
    words.push_back(static_cast<std::int64_t>(shape.size()));
    for (std::size_t axis = 0; has_extents && axis < shape.size(); ++axis) {
      const Extent extent = shape.extent(axis);
      // No plain extent is negative.
      if (!extent.is_static()) [[unlikely]]
        words.push_back(-reinterpret_cast<std::intptr_t>(Access::terms(extent)));
      words.push_back(Access::constant(extent));
    }
  }

  /// Describes all of `tree` but its arrays, and nothing else.
  template <class T> static Signature structure_of(const T &tree) {
    Signature structure{.words = {}};
    walk(
        tree, [&](const Array &) { structure.words.push_back(0); },
        [&](const auto &value) { structure.add_static(value); });
    return structure;
  }

  friend bool operator==(const Signature &a, const Signature &b) {
    return a.words == b.words && a.opaque == b.opaque;
  }

private:
  void add_sequence(const auto &values) {
    words.push_back(static_cast<std::int64_t>(values.size()));
    for (const auto value : values)
      words.push_back(static_cast<std::int64_t>(value));
  }

  template <class T> void add_static(const T &value) {
    if constexpr (is_wrapped_static<T>) {
      add_static(value.value);
    } else if constexpr (RandomSource<T>) {
      words.push_back(std::ranges::find(streams, Access::stream<random::Generator>(value)) -
                      streams.begin());
      streams.push_back(Access::stream<random::Generator>(value));
    } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
      words.push_back(static_cast<std::int64_t>(value));
    } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
      // By its bits, so that -0.0 differs from 0.0 and a NaN equals itself.
      words.push_back(std::bit_cast<std::int64_t>(static_cast<double>(value)));
    } else if constexpr (std::convertible_to<const T &, std::string_view>) {
      add_sequence(std::string_view(value));
    } else if constexpr (StaticValue<T>) {
      add_sequence(value);
    } else {
      static_assert(std::equality_comparable<T>, "tnp: Static<T> needs a T that has ==");
      opaque.push_back({value, [](const std::any &a, const std::any &b) -> bool {
                          return std::any_cast<const T &>(a) == std::any_cast<const T &>(b);
                        }});
    }
  }
};

/// Whether the trees differ in their arrays alone.
template <class Tree> bool same_structure(const Tree &a, const Tree &b) {
  return Signature::structure_of(a) == Signature::structure_of(b);
}

/// Says where two trees that differ in structure do so first.
template <class Tree> std::string first_difference(const Tree &a, const Tree &b) {
  // An array has no signature here, and each static value has one to itself.
  const auto parts_of = [](const Tree &tree) {
    std::vector<std::optional<Signature>> parts;
    walk(
        tree, [&](const Array &) { parts.emplace_back(); },
        [&](const auto &value) { parts.emplace_back(Signature::structure_of(value)); });
    return parts;
  };
  const auto first = parts_of(a), second = parts_of(b);
  const auto leaves =
      std::count(first.begin(), std::ranges::mismatch(first, second).in1, std::nullopt);
  return "a length, a key or a static value differs " +
         (leaves == 0 ? "before leaf 0" : "after leaf " + std::to_string(leaves - 1));
}

/// Throws a TypeError unless they do. It gives the `need`, the place, and any `remedy`.
template <class Tree>
void require_same_structure(const Tree &a, const Tree &b, const char *need,
                            const char *remedy = "") {
  if (!same_structure(a, b))
    throw TypeError(need + (", but " + first_difference(a, b)) + remedy);
}

} // namespace tnp::detail
