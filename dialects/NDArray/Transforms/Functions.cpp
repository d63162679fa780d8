// Checks and edits the signatures of the functions that are transformed.
#include "NDArray/Transforms/Functions.h"

#include "Core/Assert.h"
#include "NDArray/IR/NDArray.h"

#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace tnp::nd {

LogicalResult verifyTransformable(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("must have a body of one block");
  for (Type type : function.getArgumentTypes())
    if (!isArrayType(type))
      return function.emitOpError("has an argument that is no array: ") << type;
  try {
    for (Value argument : function.getArguments())
      core::checkSpec("has an impossible argument", specOf(argument));
  } catch (const Error &error) {
    return function.emitOpError(error.what());
  }
  const auto isOurs = [](Operation *op) -> WalkResult {
    if (isa<func::FuncOp, func::ReturnOp>(op) || isa_and_present<NDArrayDialect>(op->getDialect()))
      return WalkResult::advance();
    return op->emitOpError("is no ndarray op");
  };
  return failure(function.walk(isOurs).wasInterrupted());
}

LogicalResult verifyPositions(func::FuncOp function, ArrayRef<unsigned> positions, unsigned count,
                              StringRef what) {
  llvm::BitVector seen(count);
  for (unsigned position : positions) {
    if (position >= count)
      return function.emitOpError("has no ") << what << " " << position;
    if (seen.test(position))
      return function.emitOpError("is given ") << what << " " << position << " twice";
    seen.set(position);
  }
  return success();
}

SmallVector<Operation *> opsOf(func::FuncOp function) {
  return llvm::to_vector(llvm::make_pointer_range(function.front().without_terminator()));
}

SmallVector<Value> resultsOf(func::FuncOp function) {
  return function.front().getTerminator()->getOperands();
}

SmallVector<Value> linearArguments(func::FuncOp function) {
  SmallVector<Value> found;
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), kLinearAttribute))
      found.push_back(argument);
  return found;
}

void eraseOps(ArrayRef<Operation *> ops) {
  // From the inside out, or each level of a nest would visit all that it holds.
  for (Operation *op : llvm::reverse(ops))
    op->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *each) {
      TNP_ASSERT(each->use_empty(), "ops are erased after all of their users");
      each->erase();
    });
}

LogicalResult reportingErrors(Operation *op, function_ref<LogicalResult()> transform) {
  try {
    return transform();
  } catch (const Error &error) {
    return emitError(op->getLoc(), error.what());
  }
}

static DictionaryAttr linearMark(Builder builder) {
  return builder.getDictionaryAttr({{kLinearAttribute, builder.getUnitAttr()}});
}

SmallVector<Value> addLinearArguments(func::FuncOp function, ValueRange like) {
  const size_t count = like.size();
  (void)function.insertArguments(SmallVector<unsigned>(count, function.getNumArguments()),
                                 like.getTypes(),
                                 SmallVector<DictionaryAttr>(count, linearMark(Builder(function))),
                                 SmallVector<Location>(count, function.getLoc()));
  return llvm::to_vector_of<Value>(function.getArguments().take_back(count));
}

void eraseArguments(func::FuncOp function, ArrayRef<Value> arguments) {
  TNP_ASSERT(llvm::all_of(arguments, [](Value value) { return value.use_empty(); }),
             "nothing uses an argument that is erased");
  llvm::BitVector positions(function.getNumArguments());
  for (Value argument : arguments)
    positions.set(cast<BlockArgument>(argument).getArgNumber());
  (void)function.eraseArguments(positions);
}

void setResults(func::FuncOp function, ValueRange known, ValueRange linear) {
  Builder builder(function);
  Operation *terminator = function.front().getTerminator();
  terminator->setOperands(llvm::to_vector(llvm::concat<Value>(known, linear)));
  function.setFunctionType(
      builder.getFunctionType(function.front().getArgumentTypes(), terminator->getOperandTypes()));
  SmallVector<DictionaryAttr> marks(known.size(), builder.getDictionaryAttr({}));
  marks.append(linear.size(), linearMark(builder));
  function.removeResAttrsAttr();
  if (!linear.empty())
    function.setAllResultAttrs(marks);
}

} // namespace tnp::nd
