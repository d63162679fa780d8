// Lists the places where a mask holds.
#include "NumPy/Indexing/Index.h"
#include "NumPy/Library.h"
#include "Tracing/Traces/Trace.h"

#include <algorithm>
#include <bit>
#include <emmintrin.h>
#include <numeric>

namespace tnp::numpy {

constexpr std::size_t kWordBits = 64;

/// A bit for each of 64 bytes, set where the byte is not zero.
static std::uint64_t packWord(const std::uint8_t *flags) {
  std::uint64_t zeros = 0;
  for (std::size_t first = 0; first < kWordBits; first += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(flags + first));
    zeros |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, __m128i{})))
             << first;
  }
  return ~zeros;
}

/// The positions of the flags that are set. Packed into bits, those that are clear cost almost
/// nothing; and they are read once, so the count holds even if their owner writes to them.
static Array positionsOf(std::span<const std::uint8_t> flags) {
  std::vector<std::uint64_t> words(flags.size() / kWordBits + 1);
  for (std::size_t word = 0; word + 1 < words.size(); ++word)
    words[word] = packWord(&flags[word * kWordBits]);
  std::array<std::uint8_t, kWordBits> tail{};
  std::ranges::copy(flags.last(flags.size() % kWordBits), tail.begin());
  words.back() = packWord(tail.data());

  std::int64_t count = 0;
  for (const std::uint64_t word : words)
    count += std::popcount(word);
  Array positions = arrays::allocateArray({count, int64});
  std::int64_t *next = arrays::elementsOf<std::int64_t>(positions).data();
  for (std::int64_t first = 0; std::uint64_t word : words) {
    // Masks tend to hold in long runs, and a whole word of those is a loop of vectors.
    if (word == ~std::uint64_t{0}) {
      std::iota(next, next + kWordBits, first);
      next += kWordBits;
    } else {
      for (; word != 0; word &= word - 1)
        *next++ = first + std::countr_zero(word);
    }
    first += kWordBits;
  }
  return positions;
}

/// Returns the remainders of `positions` by `extent`, and leaves the quotients in their place. They
/// never fall, so only the first of each row needs a division.
static Array splitOffRemainders(const Array &positions, std::int64_t extent) {
  Array remainders = arrays::allocateArray(positions.spec());
  std::int64_t *next = arrays::elementsOf<std::int64_t>(remainders).data();
  std::int64_t row = 0, rowStart = 0;
  for (std::int64_t &position : arrays::elementsOf<std::int64_t>(positions)) {
    if (position - rowStart >= extent) {
      row = position / extent;
      rowStart = row * extent;
    }
    *next++ = std::exchange(position, row) - rowStart;
  }
  return remainders;
}

static Array denseFlagsOf(const Array &mask) {
  const Array known = mask.on_host();
  const tracing::Recorder::Suspension unobserved;
  const DeviceScope onHost{Device()};
  return tracing::makeRowMajor(known);
}

/// The compaction that needs no branch. Each position is written to the place of the next one that
/// holds, which comes later and so wins. Those behind the last one go to a spare place.
///
///     flags   0 1 0 0 1 1 0
///     places  0 0 1 1 1 2 3    ->    1 4 5 (6)
///
/// `tnp-predicate-masked-ops` looks for just these primitives.
static Array listPositions(const Array &mask) {
  const core::NumPyPromotion promotion;
  const Array flags = ravel(mask);
  const Extent count = tracing::extentWithin(count_nonzero(flags), 0, countOf(mask));
  const Array places = cumsum(flags) - astype(flags, int64);
  return partAlong(zeros(count + 1, int64).at(places).set(arange(countOf(mask)), {"clip"}), 0, 0,
                   count);
}

Array tracedPositionsOf(const Array &mask) {
  tracing::Trace *trace = tracing::Trace::current();
  if (!trace)
    arrays::failLeaked(arrays::nodeOf(mask));
  for (const auto &[listed, positions] : trace->listedMasks)
    if (&arrays::nodeOf(listed) == &arrays::nodeOf(mask))
      return positions;
  Array positions = listPositions(mask);
  trace->listedMasks.emplace_back(mask, positions);
  return positions;
}

void shareListing(const Array &mask, const Array &flags) {
  const Array positions = tracedPositionsOf(mask);
  tracing::Trace::current()->listedMasks.emplace_back(flags, positions);
}

static Arrays tracedCoordinatesOf(const Array &mask) {
  Arrays coordinates(mask.ndim());
  coordinates[0] = tracedPositionsOf(mask);
  for (std::int64_t axis = mask.ndim() - 1; axis > 0; --axis) {
    coordinates[axis] = remainder(coordinates[0], mask.extent(axis));
    coordinates[0] = floor_divide(coordinates[0], mask.extent(axis));
  }
  return coordinates;
}

Arrays coordinatesOf(const Array &mask) {
  TNP_ASSERT(mask.dtype() == bool_ && mask.ndim() > 0, "a mask has bools, along some axes");
  if (!surelyEmpty(mask.shape()) && isUnreadable(mask))
    return tracedCoordinatesOf(mask);
  Arrays coordinates(mask.ndim());
  const bool isEmpty = surelyEmpty(mask.shape());
  coordinates[0] = isEmpty
                       ? arrays::allocateArray({0, int64})
                       : positionsOf(arrays::elementsOf<const std::uint8_t>(denseFlagsOf(mask)));
  for (std::int64_t axis = mask.ndim() - 1; axis > 0; --axis)
    coordinates[axis] = splitOffRemainders(coordinates[0], isEmpty ? 0 : mask.shape()[axis]);
  const Device device = arrays::placeOf(std::array{&mask});
  for (Array &along : coordinates)
    along = arrays::transferTo(along, device);
  return coordinates;
}

} // namespace tnp::numpy
