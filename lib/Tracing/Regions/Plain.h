// The branch and the loops of Regions.h for `debug::eager`. They call their bodies on values.
#pragma once

#include "Tracing/Regions/Regions.h"

namespace tnp::tracing::plain {

Arrays branch(std::string_view name, const Array &predicate, const std::function<Arrays()> &onTrue,
              const std::function<Arrays()> &onFalse);

/// Without an iteration, it gives the carries alone.
Arrays repeat(std::string_view name, Extent count, const LoopBody &body, Arrays initial);

Arrays repeatWhile(std::string_view name,
                   const std::function<Array(const Array &index, const Arrays &carries)> &holds,
                   const LoopBody &body, Arrays initial, std::optional<Extent> limit);

} // namespace tnp::tracing::plain
