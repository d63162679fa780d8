// Diagonals and triangles. Diagonal `k` lies above the main one if `k` is positive.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

/// Ones on diagonal `k` of `n` rows by `m` columns, and zeros elsewhere.
TNP_API Array eye(ExtentLike n, std::optional<ExtentLike> m = {}, ExtentLike k = 0,
                  std::optional<DType> dtype = {});
/// The identity matrix.
TNP_API Array identity(ExtentLike n, std::optional<DType> dtype = {});
/// Ones on and below diagonal `k`, and zeros above.
TNP_API Array tri(ExtentLike n, std::optional<ExtentLike> m = {}, ExtentLike k = 0,
                  std::optional<DType> dtype = {});
/// `m`, with zeros above diagonal `k` of its last two axes.
TNP_API Array tril(const Array &m, ExtentLike k = 0);
/// `m`, with zeros below diagonal `k` of its last two axes.
TNP_API Array triu(const Array &m, ExtentLike k = 0);
/// Diagonal `offset` of two axes, as a new last axis in their place.
TNP_API Array diagonal(const Array &a, std::int64_t offset = 0, std::int64_t axis1 = 0,
                       std::int64_t axis2 = 1);
/// The sum along `diagonal`.
TNP_API Array trace(const Array &a, std::int64_t offset = 0, std::int64_t axis1 = 0,
                    std::int64_t axis2 = 1, std::optional<DType> dtype = {});
/// A matrix with the elements of `v` on diagonal `k`.
TNP_API Array diagflat(const Array &v, std::int64_t k = 0);
/// Diagonal `k` of a matrix, or the matrix that has a vector there.
TNP_API Array diag(const Array &v, std::int64_t k = 0);
/// The index of the main diagonal of `ndim` axes of extent `n`.
TNP_API std::vector<Array> diag_indices(ExtentLike n, std::int64_t ndim = 2);
/// The powers of the vector `x` below `n`, a column to each; falling, unless `increasing`.
TNP_API Array vander(const Array &x, std::optional<ExtentLike> n = {}, bool increasing = false);

} // namespace tnp
