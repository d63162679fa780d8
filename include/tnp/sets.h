// Arrays as sets. Each result is sorted and has no repeats, so its shape depends on the values.
#pragma once

#include "tnp/array.h"

#include <tuple>

namespace tnp {

/// The elements of either array.
TNP_API Array union1d(const Array &ar1, const Array &ar2);
/// The elements of both arrays.
TNP_API Array intersect1d(const Array &ar1, const Array &ar2);
/// The elements of `intersect1d`, and where each first occurs in either flattened array.
TNP_API std::tuple<Array, Array, Array> intersect1d_indices(const Array &ar1, const Array &ar2);
/// The elements of the first array alone. With `assume_unique` they keep their order.
TNP_API Array setdiff1d(const Array &ar1, const Array &ar2, bool assume_unique = false);
/// The elements of just one array.
TNP_API Array setxor1d(const Array &ar1, const Array &ar2);

} // namespace tnp
