// A tangent or a cotangent that is absent at run time, which is more than being zero.
#pragma once

#include "NDArray/IR/Tensor.h"

namespace tnp::nd {

/// `term` if the one bool `isPresent` holds or is null, and else zeros. An absent value is stored
/// as zeros, and this keeps an infinite slope from making NaN of them.
inline Tensor guarded(Tensor term, Tensor isPresent) {
  return term && isPresent
             ? select(isPresent.apply(core::Broadcast{term.shape(), {}}), term, term.filledWith(0))
             : term;
}

} // namespace tnp::nd
