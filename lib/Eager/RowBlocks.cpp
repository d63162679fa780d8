// Makes the blocks the batch of one launch, and the rows that are left over another.
#include "Eager/RowBlocks.h"

#include "Array/Node.h"
#include "Eager/FixedRank.h"

namespace tnp::eager {

/// As many streams as a core's prefetcher follows.
constexpr std::int64_t kBlockRows = 16;
/// Rows that lie a multiple of this apart fall into few of a cache's sets.
constexpr std::int64_t kConflictingBytes = 1 << 10;
/// What a core's own caches hold, and what it can count on of the shared one.
constexpr std::int64_t kNearBytes = 512 << 10, kFarBytes = 8 << 20;

bool gainsByRowBlocks(const Array &terms) {
  const core::Dims &strides = nodeOf(terms).strides;
  const std::int64_t bytes = core::infoOf(terms.dtype()).bytes;
  return terms.shape()[2] * bytes >= kConflictingBytes && strides[2] == 1 &&
         terms.shape()[0] == 1 && terms.shape()[1] > 2 * kBlockRows && !terms.device().is_gpu() &&
         terms.size() >
             (strides[1] * bytes % kConflictingBytes == 0 ? kNearBytes : kFarBytes) / bytes;
}

/// Calls `reduce(blocks, firstRow, result)` with views of `terms` and of the rows that it returns.
static Array mapRowBlocks(const Array &terms, DType dtype, const auto &reduce) {
  const std::int64_t rows = terms.shape()[1], columns = terms.shape()[2];
  Array partials = allocateArray({{(rows + kBlockRows - 1) / kBlockRows, columns}, dtype});
  const auto launch = [&](std::int64_t firstBlock, std::int64_t blocks, std::int64_t height) {
    const std::int64_t pitch = nodeOf(terms).strides[1], firstRow = firstBlock * kBlockRows;
    reduce(makeView(terms, {blocks, height, columns}, {height * pitch, pitch, 1}, firstRow * pitch),
           firstRow, makeView(partials, {blocks, columns}, {columns, 1}, firstBlock * columns));
  };
  launch(0, rows / kBlockRows, kBlockRows);
  if (rows % kBlockRows > 0)
    launch(rows / kBlockRows, 1, rows % kBlockRows);
  return partials;
}

Array reduceRowBlocks(const core::Primitive &primitive, const Array &terms, DType dtype) {
  return mapRowBlocks(terms, dtype, [&](const Array &blocks, std::int64_t, const Array &result) {
    reduceMiddleAxis(primitive, blocks, result);
  });
}

Array multiplyRowBlocks(const Array &weights, const Array &terms) {
  const std::int64_t step = nodeOf(weights).strides[2];
  const auto multiply = [&](const Array &blocks, std::int64_t firstRow, const Array &result) {
    const std::int64_t count = blocks.shape()[0], height = blocks.shape()[1];
    const Array vectors =
        makeView(weights, {count, 1, height}, {height * step, step, step}, firstRow * step);
    multiplyMatrices(Matrices::of(vectors), Matrices::of(blocks), result);
  };
  return mapRowBlocks(terms, terms.dtype(), multiply);
}

} // namespace tnp::eager
