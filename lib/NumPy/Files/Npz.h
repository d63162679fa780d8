// Several arrays in the .npz format: a zip archive of .npy files.
#pragma once

#include "NumPy/Files/Npy.h"
#include "tnp/files.h"

namespace tnp::numpy {

/// What every record of a zip archive starts with.
inline constexpr std::string_view kZipMagic = "PK";

inline constexpr std::string_view kNpySuffix = ".npy", kNpzSuffix = ".npz";

/// The archive that started `consumed` bytes before the position of `stream`.
NpzFile openNpz(std::unique_ptr<Stream> stream, std::int64_t consumed);

/// Checks the names and reads traced values now. Call the result once.
Writer npzWriter(std::string_view function, const NamedArrays &arrays, bool compressed);

} // namespace tnp::numpy
