// Cuts the operands into blocks, and launches the usual kernel on those.
#include "Eager/ProductBlocks.h"

#include "Eager/Elementwise.h"
#include "Eager/FixedRank.h"

namespace tnp::eager {

/// Four blocks of rows do 10 sixteenths of the work. More would save little, and pack more often.
constexpr std::int64_t kSymmetricBlocks = 4;
/// With shorter sides or sums, mirroring and packing again cost what the blocks save.
constexpr std::int64_t kMinSymmetricExtent = 256;

/// As deep as the kernel's own blocks, so that it passes over each partial result once.
constexpr std::int64_t kBlockDepth = 256;
/// With more rows, the arithmetic hides the fetching.
constexpr std::int64_t kMaxThinRows = 16;
/// No cache holds an operand of this size.
constexpr std::int64_t kMinStreamedBytes = 32 << 20;

static bool isOneMatrixOnCpu(const Array &x) { return x.shape()[0] == 1 && !x.device().is_gpu(); }

/// `count` elements along `axis` of `x`, from the `first` on.
static Matrices partOf(Matrices x, std::size_t axis, std::int64_t first, std::int64_t count) {
  x.data += first * x.strides[axis] * core::infoOf(x.dtype).bytes;
  x.shape[axis] = count;
  return x;
}

bool gainsBySymmetry(const Array &lhs, const Array &rhs) {
  const Matrices a = Matrices::of(lhs), b = Matrices::of(rhs).transposed();
  return isOneMatrixOnCpu(lhs) && a.data == b.data && a.shape == b.shape &&
         a.strides[1] == b.strides[1] && a.strides[2] == b.strides[2] &&
         std::min(a.shape[1], a.shape[2]) >= kMinSymmetricExtent;
}

Array multiplySymmetric(const Array &lhs, const Array &rhs) {
  const std::int64_t side = lhs.shape()[1];
  Array result = allocateArray({{side, side}, lhs.dtype()});
  for (std::int64_t block = 0; block < kSymmetricBlocks; ++block) {
    const std::int64_t first = side * block / kSymmetricBlocks,
                       rows = side * (block + 1) / kSymmetricBlocks - first, columns = side - first,
                       corner = first * side + first;
    const Array strip = allocateArray({{rows, columns}, lhs.dtype()});
    multiplyMatrices(partOf(Matrices::of(lhs), 1, first, rows),
                     partOf(Matrices::of(rhs), 2, first, columns), strip);
    copyElements(strip, makeView(result, strip.shape(), {side, 1}, corner));
    const Shape below{columns - rows, rows};
    if (columns > rows)
      copyElements(makeView(strip, below, {1, columns}, rows),
                   makeView(result, below, {side, 1}, corner + rows * side));
  }
  return result;
}

bool gainsByDepthBlocks(const Array &lhs, const Array &rhs) {
  return isOneMatrixOnCpu(lhs) && lhs.shape()[1] > 1 && lhs.shape()[1] <= kMaxThinRows &&
         rhs.shape()[1] >= 2 * kBlockDepth && rhs.shape()[2] > kBlockDepth &&
         nodeOf(rhs).strides[2] == 1 &&
         rhs.size() >= kMinStreamedBytes / core::infoOf(rhs.dtype()).bytes;
}

Array multiplyDepthBlocks(const Array &lhs, const Array &rhs) {
  const std::int64_t rows = lhs.shape()[1], depth = lhs.shape()[2], columns = rhs.shape()[2];
  Array partials =
      allocateArray({{(depth + kBlockDepth - 1) / kBlockDepth, rows * columns}, lhs.dtype()});
  const auto launch = [&](std::int64_t firstBlock, std::int64_t blocks, std::int64_t height) {
    const auto batched = [&](const Array &x, std::size_t axis) {
      Matrices part = partOf(Matrices::of(x), axis, firstBlock * kBlockDepth, height);
      part.shape[0] = blocks;
      part.strides[0] = height * part.strides[axis];
      return part;
    };
    multiplyMatrices(batched(lhs, 2), batched(rhs, 1),
                     makeView(partials, blocks * rows * columns, 1, firstBlock * rows * columns));
  };
  launch(0, depth / kBlockDepth, kBlockDepth);
  if (depth % kBlockDepth > 0)
    launch(depth / kBlockDepth, 1, depth % kBlockDepth);
  return partials;
}

} // namespace tnp::eager
