// The Python dictionary that describes the elements of a .npy file.
#pragma once

#include "NumPy/Files/Streams.h"
#include "tnp/shape.h"

namespace tnp::numpy {

struct NpyHeader {
  Spec spec;
  bool fortranOrder = false;
  /// Whether the elements are not in this machine's byte order.
  bool swapped = false;
};

/// Errors are in the name of `source`. The result's byte count does not overflow.
NpyHeader parseHeader(std::string_view text, const Source &source);
std::string formatHeader(const Spec &spec, bool fortranOrder);

} // namespace tnp::numpy
