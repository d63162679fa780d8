// tnp's own functions that are too long to run one primitive at a time.
#pragma once

#include "Tracing/Bind/Bind.h"

#include <functional>

namespace tnp::tracing {

/// Whether primitives run at once, and no tape notes them.
bool isUnobserved();

/// When a builtin is compiled for the shapes of a call.
enum class Compile : std::uint8_t {
  /// Its primitives would store too much, or give other bits.
  AtOnce,
  /// When those shapes keep coming.
  WhenWarm
};

/// Binds the primitives of `body`; or, if nothing observes them, runs it as compiled code. `key`
/// must tell it from every other body. The code for the last few shapes is kept.
Arrays callBuiltin(std::string_view name, std::string key, Arrays arguments,
                   const std::function<Arrays(const Arrays &)> &body,
                   Compile when = Compile::AtOnce);

} // namespace tnp::tracing
