// Reads one array in the .npy format, trusting none of the sizes that the file claims.
#include "NumPy/Files/Npy.h"

#include "Array/Node.h"
#include "Core/DTypes.h"
#include "NumPy/Files/NpyHeader.h"
#include "Tracing/Bind/Bind.h"

#include <algorithm>

namespace tnp::numpy {

/// What every pickle from protocol 2 on starts with.
constexpr char kPickleMark = '\x80';

static std::span<char> bytesOf(const Array &array) {
  return {reinterpret_cast<char *>(arrays::nodeOf(array).data), arrays::bytesOf(array.spec())};
}

/// A new row-major array of the next bytes, which hold the file's `part`.
static Array readArray(Source &source, const Spec &spec, std::string_view part) {
  const std::uint64_t needed = arrays::bytesOf(spec);
  const auto require = [&](std::uint64_t held) {
    if (held < needed)
      source.fail("the file is cut off, or its header claims more than it holds: ", needed,
                  " bytes are needed for the ", part, ", and at most ", held, " are left");
  };
  // Asking can be slow, as for a stream that decompresses, so a small claim is simply tried.
  const std::optional<std::uint64_t> bound = needed <= kPieceBytes ? needed : source.remaining();
  if (bound) {
    require(*bound);
    Array array = arrays::allocateArray(spec);
    require(source.read(bytesOf(array)));
    return array;
  }
  // From a pipe, memory is taken only for what has arrived.
  std::vector<std::vector<char>> pieces;
  for (std::uint64_t held = 0; held < needed; held += kPieceBytes) {
    std::vector<char> &piece = pieces.emplace_back(std::min(needed - held, kPieceBytes));
    if (const std::size_t count = source.read(piece); count < piece.size())
      require(held + count);
  }
  Array array = arrays::allocateArray(spec);
  char *end = bytesOf(array).data();
  for (std::vector<char> &piece : pieces)
    end = std::ranges::copy(std::exchange(piece, {}), end).out;
  return array;
}

static std::uint32_t readLittleEndian(Source &source, int bytes) {
  const Array digits = readArray(source, {bytes, uint8}, "header");
  std::uint32_t value = 0;
  while (bytes-- > 0)
    value = (value << 8) | digits.span<std::uint8_t>()[bytes];
  return value;
}

static NpyHeader readHeader(std::string_view magic, Source &source) {
  if (magic.starts_with(kPickleMark))
    source.fail("the file holds pickled data, which tnp never loads, even with allow_pickle");
  if (!kNpyMagic.starts_with(magic))
    source.fail("the content is not in NumPy's format");
  const std::uint32_t major = readLittleEndian(source, 1), minor = readLittleEndian(source, 1);
  if (major < 1 || major > 3 || minor != 0)
    source.fail("needs version 1.0, 2.0 or 3.0 of the .npy format, got ", major, '.', minor);
  const Array text =
      readArray(source, {readLittleEndian(source, major == 1 ? 2 : 4), uint8}, "header");
  return parseHeader({bytesOf(text).data(), bytesOf(text).size()}, source);
}

std::string readMagic(Source &source) {
  std::string magic(kNpyMagic.size(), '\0');
  magic.resize(source.read(magic));
  return magic;
}

Array readNpy(std::string_view magic, Source &source) {
  const NpyHeader header = readHeader(magic, source);
  Array array = readArray(source, header.spec, "elements");
  const std::span<char> bytes = bytesOf(array);
  if (header.swapped) {
    const std::size_t width = itemsize(core::realOf(array.dtype()));
    for (auto number = bytes.begin(); number != bytes.end(); number += width)
      std::reverse(number, number + width);
  }
  if (array.dtype() == bool_)
    std::ranges::transform(bytes, bytes.begin(), [](char byte) { return byte != 0; });
  if (!header.fortranOrder)
    return tracing::placed(array);
  core::Dims strides = array.shape();
  std::ranges::reverse(strides);
  core::makeDenseStrides(strides);
  std::ranges::reverse(strides);
  return tracing::placed(arrays::makeView(array, array.shape(), strides));
}

} // namespace tnp::numpy
