// What the code that hands arrays to other libraries must ask first.
#pragma once

#include "tnp/array.h"

#include <string_view>

namespace tnp::detail {

/// Whether `x` is traced or being differentiated, so that only tnp may compute with it.
TNP_API bool is_recorded(const Array &x);

/// Throws a TracerError if a gradient should flow through `x`, since `conversion` would lose it.
TNP_API void require_no_gradient(const Array &x, std::string_view conversion);

/// The values of `x` on the CPU, as an array that nothing records.
TNP_API Array values_of(const Array &x);

} // namespace tnp::detail
