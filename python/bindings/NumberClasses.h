// Lets a `tnp.ndarray` that is a scalar pass for the number that NumPy would have given.
#pragma once

#include "Bindings.h"

namespace tnp::python {

/// `counts`, truncated if it is a single float. NumPy takes those in a few places, and programs
/// pass what `sqrt` or `/` gave them.
Array toWholeNumbers(const Operand &counts);

void bindNumberClasses(ArrayClass &ndarray);

} // namespace tnp::python
