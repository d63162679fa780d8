// Runs the operations that are no primitives at once.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

void run(const core::Check &check, const Array &x);

/// Compiles `operation` for these very shapes, as a function called `name`.
Arrays runCompiled(const core::Operation &operation, std::string_view name, Arrays operands);

Arrays run(const core::Control &control, Arrays operands);

} // namespace tnp::eager
