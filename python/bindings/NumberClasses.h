// Lets a `tnp.ndarray` that is a scalar pass for the number that NumPy would have given.
#pragma once

#include "Bindings.h"

namespace tnp::python {

void bindNumberClasses(ArrayClass &ndarray);

} // namespace tnp::python
