// NumPy's functions that write to an array, and its questions about shared memory.
#pragma once

#include "tnp/index.h"
#include "tnp/numbers.h"

#include <optional>

namespace tnp {

class Variable;

/// Writes `v`, repeated as needed, to the row-major positions `ind` of `a`.
TNP_API void put(const Variable &a, const Numbers &ind, const Numbers &v,
                 const IndexOptions &options = {});
/// Writes `values` to the elements of `arr` that `take_along_axis` would read.
TNP_API void put_along_axis(const Variable &arr, const Array &indices, const Array &values,
                            std::optional<std::int64_t> axis);
/// Where `mask` holds, writes to `a` the element that `values`, repeated as needed, has there.
TNP_API void putmask(const Variable &a, const Array &mask, const Numbers &values);
/// Where `mask` holds, writes to `arr` the next element of `vals`, repeated as needed.
TNP_API void place(const Variable &arr, const Array &mask, const Numbers &vals);
/// Writes `val`, repeated as needed, to the main diagonal of `a`. With `wrap`, the diagonal of a
/// tall matrix starts again one row after it has left the last column.
TNP_API void fill_diagonal(const Variable &a, const Numbers &val, bool wrap = false);

/// Whether the two have an element in common, so that a write to one can show in the other.
TNP_API bool shares_memory(const Variable &a, const Variable &b);
/// A quick test that holds whenever `shares_memory` does, and for some other views of one array.
TNP_API bool may_share_memory(const Variable &a, const Variable &b);

} // namespace tnp
