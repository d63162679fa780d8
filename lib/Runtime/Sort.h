// Sorting, for generated code and for eager dispatch.
#pragma once

#include <cstdint>

namespace tnp::runtime {

/// Sorts each of `rows` runs of `length` elements of a `DType` from `input` into `output`. With
/// `positions` it writes int64 indices instead, and equal elements keep their order.
void sortRows(const void *input, void *output, std::int64_t rows, std::int64_t length,
              std::int64_t dtype, std::int64_t positions) noexcept;

} // namespace tnp::runtime
