// The text of single elements, as NumPy gives it.
#pragma once

#include "tnp/printing.h"

#include <string>
#include <string_view>
#include <vector>

namespace tnp::numpy {

/// One word for each of `values`. The words share a width and a notation, so that columns line up.
/// Every one of the `options` must be set.
std::vector<std::string> formatElements(const std::vector<Scalar> &values, DType dtype,
                                        const PrintOptions &options);

/// Python's `str` of a NumPy scalar. A float has as many digits as it takes to read it back.
std::string formatScalar(Scalar value, DType dtype);

/// The characters of UTF-8 `text`.
std::int64_t widthOf(std::string_view text);

} // namespace tnp::numpy
