// What a mask does to the values that a region reads and writes.
#include "NDArray/Transforms/Masking.h"

#include "Core/Assert.h"

#include <complex>

using namespace mlir;

namespace tnp::nd {

Tensor selectRows(Tensor mask, Tensor onTrue, Tensor onFalse) {
  return select(mask.apply(core::Broadcast{onTrue.shape(), 0}), onTrue, onFalse);
}

Mask::Mask(Tensor active)
    : active(active), first(active.apply(core::ArgReduce{core::Combiner::Max, 0})) {}

Tensor Mask::repeatFirst(Tensor x) const {
  return selectRows(active, x, x.row(first).apply(core::StopGradient{}).repeatAlong(0, x.shape()));
}

Tensor Mask::detach(Tensor x) const { return selectRows(active, x, x.apply(core::StopGradient{})); }

Tensor Mask::zero(Tensor x) const { return selectRows(active, x, x.filledWith(0)); }

Tensor Mask::neutralize(core::Update kind, Tensor updates, function_ref<Tensor()> old) const {
  TNP_ASSERT(kind == core::Update::Set || kind == core::Update::Sum,
             "only sets and sums make a chain of updates");
  // Adding +0.0 would turn -0.0 into +0.0.
  return selectRows(active, updates,
                    kind == core::Update::Set ? old()
                                              : updates.filledWith(std::complex(-0.0, -0.0)));
}

} // namespace tnp::nd
