// The regions into which `autograph` converts Python's control flow.
#pragma once

#include "Bindings.h"

namespace tnp::python {

void bindConverted(nb::module_ &module);

} // namespace tnp::python
