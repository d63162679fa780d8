// Defines the dialect, and verifies its ops.
#include "Ordered/Ordered.h"

#include "Core/DTypes.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

#include "Ordered/Dialect.cpp.inc"
#include "Ordered/Enums.cpp.inc"

#define GET_OP_CLASSES
#include "Ordered/Ops.cpp.inc"

using namespace mlir;

namespace tnp::ordered {

void OrderedDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Ordered/Ops.cpp.inc"
      >();
}

static LogicalResult verifyCombiner(Operation *op, Type terms) {
  const Type element = getElementTypeOrSelf(op->getResult(0));
  Block &body = op->getRegion(0).front();
  auto yield = body.empty() ? nullptr : dyn_cast<YieldOp>(body.back());
  if (terms != element || body.getArgumentTypes() != TypeRange{element, element} || !yield ||
      yield.getValue().getType() != element)
    return op->emitOpError("must combine two elements of the result's type into one");
  return success();
}

LogicalResult ScatterOp::verify() {
  const auto isAxis = [&](int64_t axis) {
    return axis >= 0 && axis < getType().getRank() && llvm::count(getAxes(), axis) == 1;
  };
  if (getAxes().size() != getStarts().size() || !llvm::all_of(getAxes(), isAxis))
    return emitOpError("needs a start for each of its axes, which the target must have");
  const auto leadsUpdates = [&](Type start) {
    return cast<ShapedType>(start).getShape() ==
           getUpdates().getType().getShape().take_front(getStartRank());
  };
  if (getStartRank() < 0 || !llvm::all_of(getStarts().getTypes(), leadsUpdates))
    return emitOpError("needs a window for each start");
  return verifyCombiner(*this, getUpdates().getType().getElementType());
}

LogicalResult ApplyOp::verify() {
  const auto isLikeResult = [&](Type type) { return type == getResult(0).getType(); };
  if (getInputs().empty() || getResults().empty() ||
      !llvm::all_of(getOperandTypes(), isLikeResult) ||
      !llvm::all_of(getResultTypes(), isLikeResult))
    return emitOpError("needs operands and results, all of one type");
  return success();
}

LogicalResult PrecedesOp::verify() {
  // A combiner's arguments are its terms, and then its results so far in the same order.
  const auto term = dyn_cast<BlockArgument>(getTerm());
  Block *combiner = (*this)->getBlock();
  const unsigned count = combiner->getNumArguments() / 2;
  if (!term || term.getOwner() != combiner || term.getArgNumber() >= count ||
      getCombined() != combiner->getArgument(term.getArgNumber() + count))
    return emitOpError("must compare a term of a combiner with its result so far");
  return success();
}

LogicalResult SortOp::verify() {
  const Type element = getInput().getType().getElementType(), given = getType().getElementType();
  if (isa<FloatType>(element) != (getKey() == SortKey::Float))
    return emitOpError("cannot compare ") << element << " as " << stringifySortKey(getKey());
  if (getPositions() ? !given.isSignlessInteger(64) : given != element)
    return emitOpError("must give its elements, or positions of 64 bits");
  return success();
}

LogicalResult FourierPassOp::verify() {
  const ArrayRef<int64_t> shape = getType().getShape();
  if (getAxis() >= shape.size() || llvm::is_contained(shape, 0))
    return emitOpError("needs elements, and one of their axes");
  if (getType().isDynamicDim(getAxis()))
    return emitOpError("needs a static extent along its axis");
  const auto extent = static_cast<uint64_t>(shape[getAxis()]);
  if (extent % getDone() != 0 || extent / getDone() % getRadix() != 0)
    return emitOpError("needs an extent that its radix times `done` divides");
  return success();
}

LogicalResult CumulativeOp::verify() {
  if (getAxis() >= getType().getShape().size())
    return emitOpError("has no axis ") << getAxis();
  return verifyCombiner(*this, getType().getElementType());
}

} // namespace tnp::ordered
