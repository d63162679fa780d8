// A recurrence over rows, for the functions whose order matters.
#pragma once

#include "NumPy/Ufuncs/Definition.h"

namespace tnp::numpy {

/// From the carry and one row of each array, the next carry.
using RowStep = std::function<Array(const Array &carry, const Arrays &row)>;
enum class Keep : bool { Last, Each };

/// Runs `step`, which calls `f`, over the rows of `xs`. Gives the last carry, or the carries after
/// each row, stacked; for those there must be a row.
Array inOrder(const Definition &f, const RowStep &step, Array carry, const Arrays &xs, Keep keep);

} // namespace tnp::numpy
