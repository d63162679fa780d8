// Reads and writes a view of a value with primitives, so that traces and tapes can follow.
#pragma once

#include "Array/Layout.h"

namespace tnp::tracing {

/// The elements of `root` that `layout` names.
Array readThrough(const Array &root, const arrays::Layout &layout);

/// `root`, with `values` in their place. They have the layout's spec, and it repeats no element.
Array writeThrough(const Array &root, const arrays::Layout &layout, const Array &values);

} // namespace tnp::tracing
