// A binding, a branch and a check each read one integer between kernels. If a kernel had computed
// it, a GPU's host would have to wait for the device. So what needs no memory stays scalar:
//
//   %t = tensor.from_elements %i
//   %u = linalg.generic ins(%t) { arith.addi %in, %one }    ->    %v = arith.addi %i, %one
//   %v = tensor.extract %u[]
#include "Codegen/Lowering/ScalarizeIndices.h"

#include "Kernel/Fusible.h"
#include "Kernel/Kernel.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

bool isIndexArithmetic(Operation &op) {
  return (isa<kernel::ExtentOp>(op) || isa<arith::ArithDialect>(op.getDialect())) &&
         llvm::all_of(op.getResultTypes(), llvm::IsaPred<IntegerType>);
}

/// The element of the result of `op` as a scalar, if `elements` has those of its inputs.
Value scalarize(linalg::GenericOp op, const DenseMap<Value, Value> &elements) {
  Block &payload = *op.getBody();
  if (op.getNumLoops() > 0 || !llvm::all_of(payload.without_terminator(), isIndexArithmetic) ||
      !llvm::all_of(op.getInputs(), [&](Value input) { return elements.contains(input); }))
    return nullptr;
  IRMapping mapping;
  for (auto [input, argument] : llvm::zip(op.getInputs(), payload.getArguments()))
    mapping.map(argument, elements.lookup(input));
  OpBuilder b(op);
  for (Operation &inner : payload.without_terminator())
    b.clone(inner, mapping);
  return mapping.lookupOrDefault(payload.getTerminator()->getOperand(0));
}

} // namespace

// The scalar ops that nothing comes to use are dead, like the tensors that nothing else reads.
void scalarizeIndices(func::FuncOp function) {
  DenseMap<Value, Value> elements;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto pack = dyn_cast<tensor::FromElementsOp>(op); pack && pack.getType().getRank() == 0) {
      elements[pack] = pack.getElements().front();
    } else if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
      if (const Value element = scalarize(generic, elements))
        elements[generic.getResult(0)] = element;
    } else if (auto read = dyn_cast<tensor::ExtractOp>(op)) {
      if (const Value element = elements.lookup(read.getTensor()))
        read.replaceAllUsesWith(element);
    }
    return kernel::takesFusedOperands(op) ? WalkResult::skip() : WalkResult::advance();
  });
}

} // namespace tnp::codegen
