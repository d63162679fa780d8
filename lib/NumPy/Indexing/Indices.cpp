// Arrays of coordinates.
#include "tnp/indices.h"

#include "NumPy/Indexing/Positions.h"

namespace tnp {

using namespace numpy;

Array indices(const Shape &dimensions, DType dtype) {
  core::checkSpec("indices", {dimensions, dtype});
  Arrays vectors;
  for (const Extent extent : dimensions.extents())
    vectors.push_back(lyingAlong(arange(extent), std::ssize(vectors), core::rankOf(dimensions)));
  return astype(vectors.empty() ? zeros(0, int64) : stack(broadcast_arrays(vectors)), dtype);
}

std::vector<Array> ogrid(const std::vector<GridRange> &ranges) {
  const core::NumPyPromotion promotion;
  Arrays vectors;
  for (const auto &[start, stop, step] : ranges)
    vectors.push_back(core::isComplex(step.dtype())
                          ? linspace(start, stop, abs(step).item<std::int64_t>())
                          : arange(start, stop, step));
  for (std::int64_t axis = 0; Array &vector : vectors)
    vector = lyingAlong(astype(vector, resultType("ogrid", vectors)), axis++, std::ssize(vectors));
  return vectors;
}

Array mgrid(const std::vector<GridRange> &ranges) {
  return ranges.empty() ? zeros(0, int64) : stack(broadcast_arrays(ogrid(ranges)));
}

/// In elements, for row-major or column-major `order`.
static Dims stridesOf(std::string_view function, const Shape &shape, std::string_view order) {
  core::checkSpec(function, {shape, bool_});
  if (pickOption(function, "the order", order, {"C", "F"}) == 0)
    return core::denseStrides(shape);
  Dims strides;
  while (strides.size() < shape.size())
    strides.push_back(core::takeFront(shape, strides.size()).product());
  return strides;
}

Array ravel_multi_index(const std::vector<Array> &multi_index, const Shape &dims,
                        const std::vector<std::string_view> &mode, std::string_view order) {
  constexpr std::string_view kName = "ravel_multi_index";
  if (multi_index.size() != dims.size() || (mode.size() != 1 && mode.size() != dims.size()))
    fail<ValueError>(kName, ": needs a coordinate and a mode for each axis of ", dims);
  const Dims strides = stridesOf(kName, dims, order);
  Array flat = asarray(0);
  for (std::size_t axis = 0; axis < dims.size(); ++axis)
    flat += keptInRange(kName, multi_index[axis], dims.extent(axis), mode[axis % mode.size()]) *
            strides.extent(axis);
  return flat;
}

std::vector<Array> unravel_index(const Array &indices, const Shape &shape, std::string_view order) {
  const Dims strides = stridesOf("unravel_index", shape, order);
  const Array flat = keptInRange("unravel_index", asarray(indices), shape.product(), "raise");
  Arrays coordinates;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    coordinates.push_back(floor_divide(flat, strides.extent(axis)) % shape.extent(axis));
  return coordinates;
}

std::vector<Array> diag_indices_from(const Array &arr) {
  const OperationScope scope(arr);
  requireRank("diag_indices_from", arr, 2);
  for (const Extent extent : arr.shape().extents())
    require(isEqual(extent, arr.extent(0)), "diag_indices_from: needs equal extents, got shape ",
            arr.shape());
  return diag_indices(arr.extent(0), arr.ndim());
}

std::vector<Array> tril_indices(ExtentLike n, ExtentLike k, std::optional<ExtentLike> m) {
  return nonzero(tri(n, m, k, bool_));
}

std::vector<Array> triu_indices(ExtentLike n, ExtentLike k, std::optional<ExtentLike> m) {
  return nonzero(triu(ones({Extent(n), Extent(m.value_or(n))}, bool_), k));
}

std::vector<Array> tril_indices_from(const Array &arr, std::int64_t k) {
  const OperationScope scope(arr);
  requireRank("tril_indices_from", arr, 2, 2);
  return tril_indices(arr.extent(0), k, arr.extent(1));
}

std::vector<Array> triu_indices_from(const Array &arr, std::int64_t k) {
  const OperationScope scope(arr);
  requireRank("triu_indices_from", arr, 2, 2);
  return triu_indices(arr.extent(0), k, arr.extent(1));
}

std::vector<Array> mask_indices(std::int64_t n,
                                const std::function<Array(const Array &, std::int64_t)> &mask_func,
                                std::int64_t k) {
  return nonzero(mask_func(ones({n, n}, int64), k));
}

} // namespace tnp
