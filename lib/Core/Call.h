// The foreign call: an operation whose work a library does. NDArrayCallOps.td documents it.
#pragma once

#include "Core/Shapes.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace tnp::core {

class CallTarget;

/// A constant that a call hands to its target. A string is text in UTF-8.
using CallAttribute = std::variant<bool, std::int64_t, double, std::string, Dims>;
using CallAttributes = std::map<std::string, CallAttribute, std::less<>>;

/// Unlike a primitive, a call has any number of results, and may have an effect.
struct Call {
  /// Throws a ValueError unless a target is registered as `name`.
  explicit Call(std::string_view name, CallAttributes attributes = {});

  std::string_view name() const;

  /// Throws a ValueError if the attribute is missing, or is no `T`.
  template <class T> const T &get(std::string_view key) const {
    const auto found = attributes.find(key);
    const T *value = found == attributes.end() ? nullptr : std::get_if<T>(&found->second);
    if (!value)
      failForAttribute(key, T());
    return *value;
  }
  template <class T> T getOr(std::string_view key, T otherwise) const {
    return attributes.contains(key) ? get<T>(key) : otherwise;
  }

  const CallTarget *target;
  CallAttributes attributes;
  /// Whether the call does more than compute its results. It then runs even if nothing needs them,
  /// and in order with all other effects. It starts as the target says, and may only be turned on.
  bool hasEffect;

private:
  [[noreturn]] void failForAttribute(std::string_view key, const CallAttribute &wanted) const;
};

} // namespace tnp::core
