// What the code that takes arrays back must know about how they were lent.
#pragma once

#include <tnp/array.h>

namespace tnp::python {

/// Whether `a` is a broadcast of tnp's own memory. A contiguous buffer of it is on a copy.
bool repeatsOwnElements(const Array &a);

} // namespace tnp::python
