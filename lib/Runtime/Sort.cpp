// Maps each dtype to unsigned keys of the same order, which Highway's vqsort sorts.
#include "Runtime/Sort.h"

#include "Core/Assert.h"
#include "Core/DTypes.h"
#include "Runtime/Threads.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <span>

namespace tnp::runtime {
namespace {

/// About 10 us of sorting.
constexpr std::int64_t kElementsPerTask = 4 << 10;
/// Comparing this many takes less than setting up a faster sort.
constexpr std::size_t kFewKeys = 24;

/// Between the bits of a dtype and its keys. Flipping the sign bit puts the negative numbers
/// first. A float is a sign and a magnitude, so the other bits of a negative one are flipped too.
/// A NaN loses its sign, and so gets a key above infinity's.
template <class Bits> class Order {
public:
  explicit Order(DType dtype)
      : flip(core::kindOf(dtype) >= core::Kind::Signed ? kSign : 0),
        negatives(core::isFloat(dtype) ? Bits(~kSign) : 0), infinity(Bits(~kSign)) {
    if (core::isFloat(dtype))
      core::storeScalar(&infinity, dtype, core::highest(dtype));
  }

  Bits keyOf(Bits x) const {
    const Bits size = x & ~kSign;
    x = size > infinity ? size : x;
    return x ^ flip ^ (x >= kSign ? negatives : 0);
  }

  Bits bitsOf(Bits key) const { return key ^ flip ^ (key < kSign ? negatives : 0); }

  /// The same for both zeros, and for all NaNs.
  Bits tieKeyOf(Bits x) const {
    const Bits size = x & ~kSign;
    return keyOf(size > infinity ? Bits(~kSign) : size == 0 && negatives != 0 ? size : x);
  }

private:
  static constexpr Bits kSign = Bits{1} << (std::numeric_limits<Bits>::digits - 1);

  Bits flip, negatives, infinity;
};

template <class Key> void sortKeys(std::span<Key> keys) {
  if (keys.size() <= kFewKeys)
    return std::sort(keys.begin(), keys.end());
  static thread_local const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), hwy::SortAscending());
}

/// A counting sort, since vqsort takes no bytes.
void sortKeys(std::span<std::uint8_t> keys) {
  if (keys.size() <= kFewKeys)
    return std::sort(keys.begin(), keys.end());
  std::array<std::size_t, 256> counts{};
  for (const std::uint8_t key : keys)
    ++counts[key];
  auto next = keys.begin();
  for (std::size_t key = 0; key < counts.size(); ++key)
    next = std::fill_n(next, counts[key], key);
}

template <class Bits> void sortValues(Order<Bits> order, const Bits *row, std::span<Bits> sorted) {
  std::transform(row, row + sorted.size(), sorted.begin(), [=](Bits x) { return order.keyOf(x); });
  sortKeys(sorted);
  for (Bits &key : sorted)
    key = order.bitsOf(key);
}

/// Sorts each position together with as many bits of its key as fit above it, skipping the first
/// `done`. Positions that tie in those go round again. So this needs no memory but the result's.
template <class Bits>
void sortPositions(Order<Bits> order, const Bits *row, std::span<std::uint64_t> positions,
                   int positionBits, int done) {
  constexpr int kKeyBits = std::numeric_limits<Bits>::digits;
  TNP_ASSERT(done < kKeyBits && positionBits < 64, "each round sorts by further bits of the keys");
  const std::uint64_t mask = (std::uint64_t{1} << positionBits) - 1;
  for (std::uint64_t &entry : positions)
    entry |= std::uint64_t{order.tieKeyOf(row[entry])} << (64 - kKeyBits + done) & ~mask;
  sortKeys(positions);
  done += 64 - positionBits;
  // Strip the keys off again, one run of equal prefixes at a time. Within a run the positions
  // ascend, which makes the sort stable.
  for (auto first = positions.begin(); first != positions.end();) {
    const std::uint64_t prefix = *first & ~mask;
    auto last = first;
    for (; last != positions.end() && (*last & ~mask) == prefix; ++last)
      *last &= mask;
    if (done < kKeyBits && last - first > 1)
      sortPositions(order, row, {first, last}, positionBits, done);
    first = last;
  }
}

template <class Bits>
void sortAll(const void *input, void *output, std::int64_t rows, std::size_t length, DType dtype,
             bool positions) {
  TNP_ASSERT(length > 0, "empty rows are not sent to be sorted");
  const Order<Bits> order(dtype);
  const std::int64_t rowsPerTask = std::max<std::int64_t>(kElementsPerTask / length, 1);
  parallelFor((rows + rowsPerTask - 1) / rowsPerTask, [&](std::int64_t task) {
    for (std::int64_t i = task * rowsPerTask; i < std::min((task + 1) * rowsPerTask, rows); ++i) {
      const Bits *row = static_cast<const Bits *>(input) + i * length;
      if (!positions) {
        sortValues(order, row, {static_cast<Bits *>(output) + i * length, length});
        continue;
      }
      const std::span indices(static_cast<std::uint64_t *>(output) + i * length, length);
      std::iota(indices.begin(), indices.end(), 0);
      sortPositions(order, row, indices, std::bit_width(length), 0);
    }
  });
}

} // namespace

void sortRows(const void *input, void *output, std::int64_t rows, std::int64_t length,
              std::int64_t dtype, std::int64_t positions) noexcept {
  constexpr std::array kBySize{sortAll<std::uint8_t>, sortAll<std::uint16_t>,
                               sortAll<std::uint32_t>, sortAll<std::uint64_t>};
  const auto type = static_cast<DType>(dtype);
  kBySize[std::countr_zero(itemsize(type))](input, output, rows, length, type, positions != 0);
}

} // namespace tnp::runtime
