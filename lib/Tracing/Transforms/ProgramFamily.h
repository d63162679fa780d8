// Transforms the programs that differ only in their extents once for all.
//
// Eager code has no open axes, so a gradient at each new size is a new program. Once a few have had
// one structure, the extents that have varied become symbols, and that program is transformed.
// A later one that is an instance of it gets the same instance of the result, without MLIR.
#pragma once

#include "Core/Program.h"

#include <functional>

namespace tnp::tracing {

using Programs = std::vector<core::Program>;

/// `transform(program)`, or programs that compute the same. `key` has all else that decides it.
Programs transformAsFamily(const core::Program &program, const std::string &key,
                           const std::function<Programs(const core::Program &)> &transform);

} // namespace tnp::tracing
