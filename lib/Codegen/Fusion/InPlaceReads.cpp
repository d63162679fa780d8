// An iteration reads before it writes. So a read is safe if no other iteration writes its element:
//
//   a[i, j] = a[i, :j] @ a[j, :j]      There is only one iteration.
//   a[i, k:] -= 2 * a[j, k:]           Each column has its own, whether or not i is j.
//   a[i, 1:] = a[j, :-1]               Not safe.
#include "Codegen/Fusion/InPlaceReads.h"

#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Lowering/LinalgBuilder.h"

using namespace mlir;

namespace tnp::codegen {

/// The `index` at which `gather` reads for its result at `position`, unless that depends on data.
static std::optional<LinearIndex> gatheredIndex(linalg::GenericOp gather, Value index,
                                                const Position &position) {
  SmallVector<Value> terms;
  kernel::collectTerms(index, terms);
  LinearIndex sum;
  for (const Value term : terms) {
    if (auto along = term.getDefiningOp<linalg::IndexOp>()) {
      sum.add(position[along.getDim()]);
      continue;
    }
    auto argument = dyn_cast<BlockArgument>(term);
    const std::optional<Extent> start =
        argument ? extentIn(gather.getMatchingOpOperand(argument)->get()) : std::nullopt;
    if (!start)
      return std::nullopt;
    sum.offset += *start;
  }
  return sum;
}

/// Where along `axis` of `source` the element of `tensor` at `position` lies, if views or a gather
/// lead there.
static std::optional<LinearIndex> indexIn(Value source, size_t axis, Value tensor,
                                          const Position &position) {
  if (tensor == source)
    return position[axis];
  if (const auto view = viewAt(tensor, position))
    return indexIn(source, axis, view->first, view->second);
  auto gather = tensor.getDefiningOp<linalg::GenericOp>();
  auto read =
      gather ? gather.getBody()->getTerminator()->getOperand(0).getDefiningOp<tensor::ExtractOp>()
             : nullptr;
  if (!read || read.getTensor() != source || llvm::is_contained(gather.getInputs(), source))
    return std::nullopt;
  return gatheredIndex(gather, read.getIndices()[axis], position);
}

static std::optional<Extent> startAlong(ordered::ScatterOp update, size_t axis) {
  for (auto [own, start] : llvm::zip_equal(update.getAxes(), update.getStarts()))
    if (std::cmp_equal(own, axis))
      return extentIn(start);
  return 0;
}

bool canReadInPlace(ordered::ScatterOp update, const Position &written, Operation *op,
                    const Point &point) {
  if (update.getStartRank() > 0)
    return false;
  for (auto [axis, counter] : llvm::enumerate(written)) {
    if (counter.steps.empty())
      continue;
    // The terms of a reduction may be read by other threads than the one that stores it.
    const std::optional<Extent> start = startAlong(update, axis);
    if (!start || point.reductionDepth > 0 ||
        indexIn(update.getTarget(), axis, op->getResult(0), point.position) !=
            LinearIndex{*start, counter.steps})
      return false;
  }
  return true;
}

} // namespace tnp::codegen
