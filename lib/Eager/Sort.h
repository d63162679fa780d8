// Sorts: by the runtime on the CPU, and by a kernel on a GPU.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

Array sort(const core::Sort &primitive, const Array &x, const Spec &result);

} // namespace tnp::eager
