// Turns structured values into cache keys.
#pragma once

#include "Core/DTypes.h"
#include "Core/Extents.h"
#include "tnp/shape.h"

#include <cstdint>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>

namespace tnp::core {

/// Appends `value` to `key`, by `key.append(bytes, count)` for each number in it. Two values of one
/// type give the same bytes only if they are equal.
template <class T> void appendToKey(auto &key, const T &value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    key.append(reinterpret_cast<const char *>(&value), sizeof value);
  } else if constexpr (std::same_as<T, Scalar>) {
    appendToKey(key, std::tuple(value.dtype(), bitsOf(value)));
  } else if constexpr (std::same_as<T, Spec>) {
    appendToKey(key, std::tie(value.shape, value.dtype));
  } else if constexpr (std::same_as<T, Extent>) {
    appendToKey(key, Shape(value));
  } else if constexpr (std::same_as<T, Shape>) {
    // No size is negative, so the two forms stay apart.
    appendToKey(key, value.is_static() ? std::ssize(value) : -1);
    if (!value.is_static()) [[unlikely]]
      return appendToKey(key, keyOfOpen(value));
    for (const std::int64_t extent : value)
      appendToKey(key, extent);
  } else if constexpr (std::ranges::sized_range<T>) {
    appendToKey(key, std::ranges::size(value));
    for (const auto &element : value)
      appendToKey(key, element);
  } else {
    std::apply([&](const auto &...elements) { (appendToKey(key, elements), ...); }, value);
  }
}

template <class... Ts> std::string keyOf(const Ts &...values) {
  std::string key;
  appendToKey(key, std::tie(values...));
  return key;
}

} // namespace tnp::core
