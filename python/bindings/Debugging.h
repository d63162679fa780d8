// What the module needs for debugging.
#pragma once

#include "Bindings.h"

namespace tnp::python {

void bindDebugging(const Binder &bind);

/// Adds `location` to the exception as a note, so that its text stays as it is. Needs the GIL.
void noteLocation(const nb::python_error &error, const SourceLocation &location) noexcept;

} // namespace tnp::python
