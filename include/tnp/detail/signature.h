// What tells one trace of a function from another.
#pragma once

#include "tnp/detail/small_vector.h"
#include "tnp/settings.h"
#include "tnp/tree.h"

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
  return scope ? scope->number() : -1;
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
  std::vector<Opaque> opaque;
  SmallVector<End, 8> ends;
  /// Those of the generators. Which ones they are does not tell signatures apart.
  std::vector<std::shared_ptr<KeyStream>> streams;

  /// Describes the next argument, and appends its arrays to `arrays`.
  template <class T> void add_argument(const T &argument, std::vector<Array> &arrays) {
    words.push_back(reinterpret_cast<std::intptr_t>(&typeid(T)));
    const auto on_array = [&](const Array &array) {
      arrays.push_back(array);
      words.push_back((array.device().number() << 16) +
                      (static_cast<std::int64_t>(array.dtype()) << 1) + (array.weak() ? 1 : 0));
      add_sequence(array.shape());
    };
    walk(argument, on_array, [&](const auto &value) { add_static(value); });
    ends.push_back({.words = static_cast<std::uint32_t>(words.size()),
                    .opaque = static_cast<std::uint32_t>(opaque.size())});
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
    } else if constexpr (std::same_as<T, random::Generator>) {
      words.push_back(std::ranges::find(streams, value.stream()) - streams.begin());
      streams.push_back(value.stream());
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

/// Throws a TypeError with `message` unless the trees differ in their arrays alone.
template <class Tree>
void require_same_structure(const Tree &a, const Tree &b, const char *message) {
  const auto describe = [](const Tree &tree) {
    Signature signature;
    std::vector<Array> unused;
    signature.add_argument(tree::map([](const Array &) { return Array(); }, tree), unused);
    return signature;
  };
  if (describe(a) != describe(b))
    throw TypeError(message);
}

} // namespace tnp::detail
