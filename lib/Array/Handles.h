// Arrays that stand for an object of the application, and keep it alive.
//
// A handle is an ordinary operand. So whatever may come to run an operation on it, be that a trace,
// a tape or a pullback, holds the object too, and nothing else does.
#pragma once

#include "Array/Node.h"

#include <optional>

namespace tnp::arrays {

/// An int64 without axes on `number`, which must never change. It and its views keep that alive.
Array makeHandle(std::shared_ptr<const std::int64_t> number);

/// The number of `x`, if it is a handle.
std::optional<std::int64_t> numberOfHandle(const Array &x);

} // namespace tnp::arrays
