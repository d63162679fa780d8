// tnp's own functions that are too long to run one primitive at a time.
#pragma once

#include "Tracing/Bind/Bind.h"

#include <functional>

namespace tnp::tracing {

/// Whether primitives run at once, and no tape notes them.
bool isUnobserved();

/// Binds the primitives of `body`; or, if nothing observes them and these shapes keep coming, runs
/// it as compiled code. `key` must tell it from every other body. The code for the last few shapes
/// is kept.
Arrays callBuiltin(std::string_view name, std::string key, Arrays arguments,
                   const std::function<Arrays(const Arrays &)> &body);

} // namespace tnp::tracing
