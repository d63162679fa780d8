// What a guard remembers of a NumPy array, or of any other buffer.
#pragma once

#include "../Casters.h"

namespace tnp::python {

/// The layout of a buffer and, on request, a copy of its bytes. Nothing tells when NumPy writes to
/// an array, not even to a read-only one, which may share its memory with another. So each call
/// compares the bytes.
class Elements {
public:
  /// Null if `object` exports no buffer, and nothing through DLPack.
  static std::shared_ptr<Elements> layoutOf(nb::handle object);
  /// Whether the memory of `object` is that of a `bytes`, or of a file that is mapped for reading.
  /// Such a file may be far larger than the machine's memory.
  static bool areImmutable(nb::handle object);

  /// From now on the bytes count too, as they are in `object` now.
  void copyFrom(nb::handle object);
  /// A large copy is freed once it differs, and then nothing matches any more.
  bool match(nb::handle object);

private:
  class View;

  bool haveLayoutOf(const View &view) const;

  std::vector<Py_ssize_t> shape, strides;
  Py_ssize_t itemSize = 0;
  std::optional<std::string> bytes;
  bool isOutdated = false;
};

} // namespace tnp::python
