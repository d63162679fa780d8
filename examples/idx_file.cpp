// Parses an IDX file: two zero bytes, a type, a rank, big-endian extents, then the elements.
#include "idx_file.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

namespace tour {
namespace {

constexpr std::uint8_t kUnsignedByteType = 0x08;
/// Memory grows by this much at a time as data arrives, so a false header cannot exhaust it.
constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

/// The bytes of a file, inflated if it is gzipped.
class Reader {
public:
  explicit Reader(const std::filesystem::path &source)
      : path(source), file(gzopen(source.c_str(), "rb"), gzclose) {
    if (!file)
      throw DataError(path, "cannot open: " + std::generic_category().message(errno));
  }

  /// Exactly `count` bytes, which make up the file's `part`.
  std::vector<std::uint8_t> read(std::size_t count, const std::string &part) {
    std::vector<std::uint8_t> bytes;
    while (bytes.size() < count) {
      const std::size_t start = bytes.size();
      const std::size_t wanted = std::min(count - start, kChunkBytes);
      bytes.resize(start + wanted);
      if (readSome(&bytes[start], wanted) < wanted)
        throw DataError(path, "cut off in its " + part);
    }
    return bytes;
  }

  /// Reading past the last element also makes zlib verify the checksum that follows it.
  void expectEnd() {
    // Once zlib has met the end of the file, it would not look for the checksum at all.
    gzclearerr(file.get());
    std::uint8_t extra = 0;
    if (readSome(&extra, 1) > 0)
      throw DataError(path, "corrupt: holds more data than its header describes");
    if (status() == Z_BUF_ERROR)
      throw DataError(path, "cut off in its checksum");
  }

private:
  std::size_t readSome(std::uint8_t *into, std::size_t count) {
    const int got = gzread(file.get(), into, static_cast<unsigned>(count));
    if (got >= 0)
      return static_cast<std::size_t>(got);
    if (status() == Z_ERRNO)
      throw DataError(path, "cannot read: " + std::generic_category().message(errno));
    throw DataError(path, "corrupt: its gzip data is damaged");
  }

  int status() const {
    int code = Z_OK;
    gzerror(file.get(), &code);
    return code;
  }

  std::filesystem::path path;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file;
};

} // namespace

IdxFile readIdxFile(const std::filesystem::path &path, int rank) {
  Reader reader(path);
  const std::vector<std::uint8_t> magic = reader.read(4, "header");
  if (magic[0] != 0 || magic[1] != 0 || magic[2] != kUnsignedByteType)
    throw DataError(path, "not an IDX file of unsigned bytes");
  if (std::cmp_not_equal(magic[3], rank))
    throw DataError(path, "needs an array of rank " + std::to_string(rank) + ", got rank " +
                              std::to_string(magic[3]));

  IdxFile idx;
  std::size_t count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    std::int64_t extent = 0;
    for (const std::uint8_t byte : reader.read(4, "header"))
      extent = (extent << 8) + byte;
    if (__builtin_mul_overflow(count, extent, &count))
      throw DataError(path, "corrupt: the size in its header overflows");
    idx.shape.push_back(extent);
  }
  idx.bytes = reader.read(count, "data, which should be " + std::to_string(count) + " bytes");
  reader.expectEnd();
  return idx;
}

} // namespace tour
