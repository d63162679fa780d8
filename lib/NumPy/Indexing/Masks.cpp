// Lists the places where a mask holds.
#include "Array/Placement.h"
#include "NumPy/Indexing/Index.h"
#include "Tracing/Recorders/Recorder.h"
#include "tnp/detail/unreadable.h"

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
  try {
    const Array known = mask.on_host();
    const tracing::Recorder::Suspension unobserved;
    const DeviceScope onHost{Device()};
    return tracing::makeRowMajor(known);
  } catch (const detail::UnreadableValue &error) {
    throw error.for_use({"to decide a shape", "use where(), x.at[mask].set(), or size="});
  }
}

Arrays coordinatesOf(const Array &mask) {
  TNP_ASSERT(mask.dtype() == bool_ && mask.ndim() > 0, "a mask has bools, along some axes");
  Arrays coordinates(mask.ndim());
  coordinates[0] = mask.size() > 0
                       ? positionsOf(arrays::elementsOf<const std::uint8_t>(denseFlagsOf(mask)))
                       : arrays::allocateArray({0, int64});
  for (std::int64_t axis = mask.ndim() - 1; axis > 0; --axis)
    coordinates[axis] = splitOffRemainders(coordinates[0], mask.shape()[axis]);
  const Device device = arrays::placeOf(std::array{&mask});
  for (Array &along : coordinates)
    along = arrays::transferTo(along, device);
  return coordinates;
}

} // namespace tnp::numpy
