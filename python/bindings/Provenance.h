// What the conversion of Python's control flow needs to know about arrays.
#pragma once

#include "Bindings.h"

namespace tnp::python {

void bindProvenance(nb::module_ &module);

} // namespace tnp::python
