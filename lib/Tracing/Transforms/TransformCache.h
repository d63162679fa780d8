// Keeps what the transformations make of programs, and gives each caller its own locations.
#pragma once

#include "Core/Assert.h"
#include "Core/ExtentScope.h"
#include "Core/Fingerprint.h"
#include "Core/Program.h"
#include "Runtime/BoundedCache.h"

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace tnp::tracing {

/// What `transform()` makes of `program`. `key` is its fingerprint, and whatever else decides that.
/// `T::relocate` is like a program's, and `locationsOf(program)` is what its placeholders stand
/// for. `program` must be `withSimplifiedExtents`, since the result also serves other traces, and
/// so is made without the guards of this one.
///
/// Two callers with one structure may have written it on different lines. So there are two kinds
/// of entry: one for each structure, whose locations are placeholders, and a copy of it for each
/// set of locations. Only the first kind takes MLIR, and a loop finds the second kind at once.
template <class T>
std::shared_ptr<const T> cachedTransform(const core::Program &program, const std::string &key,
                                         const auto &locationsOf, const auto &transform) {
  using Cache = runtime::BoundedCache<T>;
  return Cache::get(key + core::keyOf(program.hashOfLocations()), [&] {
    const core::ExtentScope::Suspension unguarded;
    T located = *Cache::get(key, transform);
    const std::vector<core::Location> locations = std::invoke(locationsOf, program);
    located.relocate([&](const core::Location &placeholder) {
      TNP_ASSERT(!placeholder.file && placeholder.position() < locations.size(),
                 "a transformation's result has only placeholders for its program's locations");
      return locations[placeholder.position()];
    });
    return located;
  });
}

} // namespace tnp::tracing
