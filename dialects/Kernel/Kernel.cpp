// Defines the dialect, and the boundary that all kernels have.
#include "Kernel/Kernel.h"

#include "Kernel/Symbols.h"
#include "NDArray/IR/NDArray.h"

#include "mlir/IR/Builders.h"

// The generated parsers and printers call these.
// NOLINTNEXTLINE(misc-unused-using-decls): it does not see the uses in included files
using tnp::nd::parseExtent, tnp::nd::parseExtents, tnp::nd::printExtent, tnp::nd::printExtents;

#include "Kernel/Dialect.cpp.inc"
#include "Kernel/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "Kernel/Ops.cpp.inc"

using namespace mlir;

namespace tnp::kernel {

void KernelDialect::initialize() {
  // Extents are attributes of that dialect.
  getContext()->loadDialect<nd::NDArrayDialect>();
  addSchedules();
  addOperations<
#define GET_OP_LIST
#include "Kernel/Ops.cpp.inc"
      >();
}

Value tiedOperandOf(OpResult result) {
  const OperandRange tied = cast<KernelOpInterface>(result.getOwner()).getOutputs();
  return result.getResultNumber() < tied.size() ? tied[result.getResultNumber()] : Value();
}

/// Whether each of `values` is a tensor of the shape and the elements of its one of `places`.
static bool fit(TypeRange values, TypeRange places) {
  return llvm::equal(values, places, [](Type value, Type place) {
    const auto buffer = dyn_cast<MemRefType>(place);
    const auto tensor = dyn_cast<RankedTensorType>(value);
    return buffer ? tensor && tensor.getShape() == buffer.getShape() &&
                        tensor.getElementType() == buffer.getElementType()
                  : value == place;
  });
}

LogicalResult verifyBoundary(KernelOpInterface op, TypeRange arguments) {
  Block &body = op->getRegion(0).front();
  if (!body.mightHaveTerminator() || !isa<YieldOp>(body.back()) || op.getYielded().empty())
    return op->emitOpError("must end by yielding at least one value");
  const auto hasForm = [&](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return cast<ShapedType>(type).getElementType().isIntOrFloat() &&
           (op.isOnBuffers() ? memref && memref.getStridesAndOffset().second == 0 : !memref);
  };
  if (!llvm::all_of(op.getArrays().getTypes(), hasForm))
    return op->emitOpError("must take tensors and have results, or take buffers without offsets "
                           "and have none; all of integers or floats");
  if (!fit(body.getArgumentTypes(), arguments))
    return op->emitOpError("must have a body that takes its operands as tensors");

  const TypeRange outputs = op.getOutputs().getTypes(), results = op->getResultTypes();
  if (!fit(op.getYielded().getTypes(), op.isOnBuffers() ? outputs : results))
    return op->emitOpError("must have a result or a buffer for each value that it yields");
  if (!op.isOnBuffers() && outputs != results.take_front(outputs.size()))
    return op->emitOpError("must tie each of its outs to a result of the same type");
  const bool isStage = isa<KernelOpInterface>(op->getParentOp());
  return verifySymbols(op, op.getSymbols(), isStage ? Symbols() : symbolsIn(op));
}

LogicalResult verifyTiedBoundary(KernelOpInterface op, OperandRange inputs) {
  // On buffers the body may take any number of the outs. On tensors they are there to be updated.
  SmallVector<Type> arguments(inputs.getTypes());
  llvm::append_range(arguments, op.getOutputs().getTypes());
  const size_t taken = op.isOnBuffers() ? op->getRegion(0).getNumArguments() : arguments.size();
  return verifyBoundary(op, ArrayRef(arguments).take_front(std::max(taken, inputs.size())));
}

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

/// A kernel on tensors is pure. On buffers it may read any, since an update reads its output.
static void addEffects(KernelOpInterface op, Effects &effects,
                       ArrayRef<MutableOperandRange> written) {
  if (!op.isOnBuffers())
    return;
  for (OpOperand &operand : op->getOpOperands().take_front(op.getArrays().size()))
    effects.emplace_back(MemoryEffects::Read::get(), &operand);
  for (const MutableOperandRange &operands : written)
    for (OpOperand &operand : operands)
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
}

void DispatchOp::getEffects(Effects &effects) { addEffects(*this, effects, getOutputsMutable()); }
void SweepOp::getEffects(Effects &effects) {
  addEffects(*this, effects, {getSpillMutable(), getOutputsMutable()});
}
void TimeSweepOp::getEffects(Effects &effects) {
  addEffects(*this, effects, {getScratchMutable(), getOutputsMutable()});
}

} // namespace tnp::kernel
