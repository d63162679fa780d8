// A scatter of many updates, which sorts them by their places.
#pragma once

#include "Codegen/GPU/ThreadMapping.h"

namespace tnp::codegen {

/// On the host: launches the scatter that `outside`'s kernel ends in. Each point of `updates` is
/// one update, whose elements are the points of `window`. The windows of two updates must be the
/// same, or not meet. If `startsDecide`, they are the same just when their starts are.
void emitSortedScatter(GpuBuilder &builder, const Evaluator &outside, const ThreadMapping &updates,
                       const ThreadMapping &window, bool startsDecide);

} // namespace tnp::codegen
