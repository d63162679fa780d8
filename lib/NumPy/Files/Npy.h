// One array in the .npy format.
#pragma once

#include "Array/Node.h"
#include "NumPy/Files/Streams.h"

namespace tnp::numpy {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// As many bytes as `kNpyMagic` has, or all that are left.
std::string readMagic(Source &source);
/// The array that starts with `magic`, which has just been read.
Array readNpy(std::string_view magic, Source &source);

/// The bytes of an array's file, in pieces, so that no view is ever copied whole.
/// Once it is made, it runs no code of the user.
class NpyBytes {
public:
  explicit NpyBytes(const Array &values);

  std::uint64_t size() const { return header.size() + arrays::bytesOf(array.spec()); }
  /// Empty at the end. Valid until the next call.
  std::span<const char> next();

private:
  /// Steps over the next elements that are neighbours in memory, at most `limit` of them.
  std::span<const char> nextRun(std::int64_t limit);

  Array array;
  std::string header;
  bool started = false;
  /// The axes in the file's order, merged where they can be.
  Shape extents, strides;
  /// The next element, and how many are left.
  Shape position;
  const char *element;
  std::int64_t left;
  std::vector<char> gathered;
};

} // namespace tnp::numpy
