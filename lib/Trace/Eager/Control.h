// Runs the operations that are no primitives at once.
#pragma once

#include "Trace/Bind.h"

namespace tnp::tracing::eager {

void run(const core::Check &check, const Array &x);

/// No tape sees what happens inside.
Arrays run(const core::Control &control, Arrays operands);

} // namespace tnp::tracing::eager
