// Arrays of coordinates.
#pragma once

#include "tnp/array.h"

#include <functional>
#include <optional>
#include <string_view>

namespace tnp {

/// For each axis, the coordinate of each element of an array of shape `dimensions`, stacked.
TNP_API Array indices(const Shape &dimensions, DType dtype = int64);

/// `start:stop:step`. An imaginary step is a number of points, the last of which is `stop`.
struct GridRange {
  Scalar start, stop, step = 1;
};

/// A vector for each range, along an axis of its own: NumPy's `ogrid[...]`.
TNP_API std::vector<Array> ogrid(const std::vector<GridRange> &ranges);
/// Those of `ogrid`, broadcast and stacked: NumPy's `mgrid[...]`.
TNP_API Array mgrid(const std::vector<GridRange> &ranges);

/// The flat positions of the coordinates in an array of shape `dims`. One out of range is a
/// ValueError, unless its axis's `mode`, or the only one, is "wrap" or "clip".
TNP_API Array ravel_multi_index(const std::vector<Array> &multi_index, const Shape &dims,
                                const std::vector<std::string_view> &mode = {"raise"},
                                std::string_view order = "C");
/// The coordinates of flat positions in an array of `shape`.
TNP_API std::vector<Array> unravel_index(const Array &indices, const Shape &shape,
                                         std::string_view order = "C");

/// The index of the main diagonal of `arr`, whose extents are equal.
TNP_API std::vector<Array> diag_indices_from(const Array &arr);
/// The index of what `tril` keeps of `n` rows by `m` columns.
TNP_API std::vector<Array> tril_indices(ExtentLike n, ExtentLike k = 0,
                                        std::optional<ExtentLike> m = {});
/// The index of what `triu` keeps of `n` rows by `m` columns.
TNP_API std::vector<Array> triu_indices(ExtentLike n, ExtentLike k = 0,
                                        std::optional<ExtentLike> m = {});
/// `tril_indices` for the shape of `arr`.
TNP_API std::vector<Array> tril_indices_from(const Array &arr, std::int64_t k = 0);
/// `triu_indices` for the shape of `arr`.
TNP_API std::vector<Array> triu_indices_from(const Array &arr, std::int64_t k = 0);
/// The index of what `mask_func(matrix, k)` keeps of `n` rows and columns.
TNP_API std::vector<Array>
mask_indices(std::int64_t n, const std::function<Array(const Array &, std::int64_t)> &mask_func,
             std::int64_t k = 0);

} // namespace tnp
