// DLPack's capsules, of its first version and of the versioned kind.
#pragma once

#include "Casters.h"

namespace tnp::python {

/// DLPack's type and number of a device.
using DLPackDevice = std::pair<int, int>;
DLPackDevice forDLPack(Device device);

/// What only a versioned capsule can say about its memory.
struct CapsuleFlags {
  bool isReadOnly, isCopied;
};

/// A capsule on the memory of `a`, with its strides. It is versioned if it has `flags`.
nb::object toCapsule(const Array &a, std::intptr_t stream, std::optional<CapsuleFlags> flags);

/// The array that `x.__dlpack__` exports. Unless `mayCopy`, `x` is told to share or to refuse.
/// `writes` says whether `x` allows them. As in NumPy, only a versioned capsule can.
Array importDLPack(nb::handle x, bool mayCopy, detail::Writes &writes);

/// The array behind `base`, if that is what NumPy keeps of a read-only capsule of tnp's.
const Array *exporterBehind(nb::handle base);

} // namespace tnp::python
