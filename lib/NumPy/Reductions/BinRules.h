// The rules that choose a histogram's bins from its data.
#pragma once

#include "tnp/array.h"

#include <string_view>

namespace tnp::numpy {

/// How many bins `rule` wants from `first` to `last` for the vector `data`. It reads all three.
std::int64_t countBins(std::string_view rule, const Array &data, const Array &first,
                       const Array &last);

} // namespace tnp::numpy
