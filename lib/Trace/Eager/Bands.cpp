// Makes the bands the batch of one launch, and the rows that are left over another.
#include "Trace/Eager/Bands.h"

#include "Trace/Eager/Blocked.h"
#include "Trace/Node.h"

namespace tnp::tracing::eager {

/// As many streams as a core's prefetcher follows.
constexpr std::int64_t kBandRows = 16;
/// Rows that lie a multiple of this apart fall into few of a cache's sets.
constexpr std::int64_t kConflictingBytes = 1 << 10;
/// What a core's own caches hold, and what it can count on of the shared one.
constexpr std::int64_t kNearBytes = 512 << 10, kFarBytes = 8 << 20;

bool gainsByBands(const Array &terms) {
  const core::Dims &strides = nodeOf(terms).strides;
  const std::int64_t bytes = core::infoOf(terms.dtype()).bytes;
  return terms.shape()[2] * bytes >= kConflictingBytes && strides[2] == 1 &&
         terms.shape()[0] == 1 && terms.shape()[1] > 2 * kBandRows && !terms.device().is_gpu() &&
         terms.size() >
             (strides[1] * bytes % kConflictingBytes == 0 ? kNearBytes : kFarBytes) / bytes;
}

Array reduceBands(const core::Primitive &primitive, const Array *weights, const Array &terms,
                  DType dtype) {
  const std::int64_t rows = terms.shape()[1], columns = terms.shape()[2];
  Array partials = allocateArray({{(rows + kBandRows - 1) / kBandRows, columns}, dtype});
  const auto launch = [&](std::int64_t firstBand, std::int64_t bands, std::int64_t height) {
    const std::int64_t pitch = nodeOf(terms).strides[1], firstRow = firstBand * kBandRows;
    const Array matrices =
        makeView(terms, {bands, height, columns}, {height * pitch, pitch, 1}, firstRow * pitch);
    const Array result = makeView(partials, {bands, columns}, {columns, 1}, firstBand * columns);
    if (!weights)
      return runBlocked(primitive, std::array{&matrices}, result, result.shape());
    const std::int64_t step = nodeOf(*weights).strides[2];
    const Array vectors =
        makeView(*weights, {bands, 1, height}, {height * step, step, step}, firstRow * step);
    runBlocked(primitive, std::array{&vectors, &matrices}, result, {bands, 1, columns});
  };
  launch(0, rows / kBandRows, kBandRows);
  if (rows % kBandRows > 0)
    launch(rows / kBandRows, 1, rows % kBandRows);
  return partials;
}

} // namespace tnp::tracing::eager
