// Binds the `custom` op that marks a length.
#include "NumPy/Reductions/Length.h"

#include "Core/RuleOps.h"
#include "NumPy/Library.h"
#include "Tracing/Regions/Regions.h"

namespace tnp::numpy {

Array asLength(const Array &length, const Array &squares, const Array &isZero) {
  const core::NumPyPromotion promotion;
  const Arrays operands{length, squares, isZero};
  std::vector<tracing::Traced> bodies;
  {
    tracing::RegionTrace trace("norm");
    bodies.push_back(trace.finish({trace.addArguments(operands)[0]}));
  }
  {
    tracing::RegionTrace trace("norm");
    const Arrays primals = trace.addArguments(operands), tangents = trace.addArguments(operands);
    // Always 1, but with the infinite slope of a root at zero.
    const Array one = sqrt(where(primals[2], primals[1], 1)) + astype(primals[2], squares.dtype());
    bodies.push_back(trace.finish({primals[0], tangents[0] * astype(one, length.dtype())}));
  }
  return tracing::bindRegions(
      {.kind = core::Control::Kind::Custom, .number = core::kLength, .results = {length.spec()}},
      operands, std::move(bodies))[0];
}

} // namespace tnp::numpy
