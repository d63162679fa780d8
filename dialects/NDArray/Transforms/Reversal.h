// Visits the states of a loop backwards, in memory that does not depend on its number of
// iterations.
#pragma once

#include "NDArray/IR/Tensor.h"

namespace tnp::nd {

/// Creates a loop that calls `visit` for each state that `step` is applied to, from the last to the
/// first. The loop to reverse starts at `initial`, and ends when the first of its state is false.
/// `visit` takes the state and `carries`, and gives the next carries. Returns the last ones.
Tensors visitBackwards(const Tensors &initial, llvm::function_ref<Tensors(const Tensors &)> step,
                       const Tensors &carries,
                       llvm::function_ref<Tensors(const Tensors &, const Tensors &)> visit);

} // namespace tnp::nd
